import { useReadOnce } from '../api/use-read.js';
import { Facts } from '../parts/facts.js';
import { duration, exactTime, figure } from '../parts/format.js';
import { Json } from '../parts/json.js';
import { Pending } from '../parts/notices.js';
import type { Event } from './feed.js';
import { WINDOW_CLOSED } from './scene.js';

const MAX_CAUSES = 50;

const sourcesOf = (events: Event[]) => events.map(({ source }) => source).join(', ');

export function EventDetail({ event: listed, onChoose }: { event: Event; onChoose(event: Event): void }) {
  const { data: chain, error } = useReadOnce('/v1/why', { seq: listed.seq });
  const [event = listed, ...causes]: Event[] = chain ?? [];
  const window = event.type === WINDOW_CLOSED ? event.data : undefined;
  return (
    <>
      <h2 className="mono">{event.type}</h2>
      <Facts
        of={{
          Seq: event.seq,
          Time: exactTime(event.time),
          From: event.source,
          To: event.to,
          'In time': window && sourcesOf(window.arrived),
          Missing: window?.missing.join(', '),
          Late: window && sourcesOf(window.late),
        }}
      />
      <h3>Causes, the nearest first</h3>
      {!chain && <Pending error={error} />}
      {chain && causes.length === 0 && (
        <p className="quiet">
          {event.cause === undefined ? 'None: it began its chain.' : 'They are no longer in the journal.'}
        </p>
      )}
      <ol className="causes" aria-label="Causes">
        {causes.slice(0, MAX_CAUSES).map((cause) => (
          <li key={cause.seq}>
            <button type="button" onClick={() => onChoose(cause)}>
              <span className="mono">{cause.type}</span>{' '}
              <span className="quiet">
                {cause.source}, {duration(event.time - cause.time)} before
              </span>
            </button>
          </li>
        ))}
      </ol>
      {causes.length > MAX_CAUSES && (
        <p className="quiet">And {figure(causes.length - MAX_CAUSES)} more. Choose the last to go on.</p>
      )}
      <h3>Data</h3>
      {event.forgotten && <p className="quiet">It has been forgotten.</p>}
      {event.cut && <p className="quiet">It is {figure(event.cut)} characters, which have not been loaded.</p>}
      {!event.forgotten && !event.cut && <Json value={event.data} />}
    </>
  );
}
