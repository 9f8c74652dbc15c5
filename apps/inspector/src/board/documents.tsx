import type { Reads } from '@troupe/troupe/control-api';
import { useReadOnce } from '../api/use-read.js';
import { Facts } from '../parts/facts.js';
import { dateAndTime } from '../parts/format.js';
import { Json, LongText } from '../parts/json.js';
import { Pending } from '../parts/notices.js';
import { Reveal } from '../parts/reveal.js';
import { Some } from './some.js';

type Route = '/v1/artifact' | '/v1/note';
type Info = Reads['/v1/status']['artifacts'][number];

const nameOf = (source: Info['sources'][number]) =>
  typeof source === 'string' ? source : 'artifact' in source ? source.artifact : source.note;

function Content({ route, info: { name, version, time, task, sources } }: { route: Route; info: Info }) {
  const { data, error } = useReadOnce(route, { name, version });
  if (!data) return <Pending error={error} />;
  return (
    <>
      <Facts of={{ Written: dateAndTime(time), Task: task, Sources: sources.map(nameOf).join('\n') }} />
      {typeof data.content === 'string' ? <LongText text={data.content} /> : <Json value={data.content} />}
    </>
  );
}

export function Documents({ route, of }: { route: Route; of: Info[] }) {
  return (
    <Some of={of} none="None yet.">
      {(info) => (
        <Reveal
          key={info.name}
          summary={
            <>
              <strong>{info.name}</strong>
              <span className="quiet">
                version {info.version}, by {info.by}
              </span>
            </>
          }
        >
          <Content route={route} info={info} />
        </Reveal>
      )}
    </Some>
  );
}
