import type { Reads } from '@troupe/troupe/control-api';
import { useState } from 'react';
import { useRead } from './api/use-read.js';
import { useWrite } from './api/use-write.js';
import { dateAndTime } from './parts/format.js';
import { Json, LongText } from './parts/json.js';
import { Empty, Pending, Problem, Stale } from './parts/notices.js';
import { Pill } from './parts/pill.js';
import { Reveal } from './parts/reveal.js';

const PAGE = 25;

function Letter({ letter }: { letter: Reads['/v1/dead-letters'][number] }) {
  const { id, time, code, message, agent, event, error: thrown } = letter;
  const { post, offline, error } = useWrite();
  return (
    <article className="card">
      <div className="line">
        <h3 className="mono">{event.type}</h3>
        <Pill of={code} tone="bad" />
        <span className="quiet grow">
          {event.source} → {agent} · {dateAndTime(time)}
        </span>
        <button type="button" disabled={offline} onClick={() => post('/v1/dead-letters/retry', { id })}>
          Retry
        </button>
        <button
          type="button"
          className="danger"
          disabled={offline}
          onClick={() => post('/v1/dead-letters/drop', { id })}
        >
          Drop
        </button>
      </div>
      <p className="prose">{message}</p>
      <Problem error={error} />
      <Reveal summary={thrown ? 'Data and error' : 'Data'}>
        <Json value={event.data} />
        {thrown && (
          <div className="mono quiet">
            <LongText text={thrown.stack ?? thrown.message} />
          </div>
        )}
      </Reveal>
    </article>
  );
}

export function DeadLetters() {
  /** The `id` after which each page that led here began. */
  const [pages, setPages] = useState<number[]>([]);
  const { data, error } = useRead('/v1/dead-letters', { after: pages.at(-1), limit: PAGE + 1 }, 2000);
  if (!data) return <Pending error={error} />;
  if (data.length === 0 && pages.length === 0) {
    return <Empty title="No dead letters">An event that cannot be handled waits here, with the reason.</Empty>;
  }
  const last = data.length > PAGE ? data[PAGE - 1] : undefined;
  return (
    <div className="sheet">
      <Stale error={error} />
      <div className="line">
        <h2>Dead letters</h2>
        <span className="quiet grow">The oldest first</span>
        {(last || pages.length > 0) && (
          <>
            <button type="button" disabled={pages.length === 0} onClick={() => setPages(pages.slice(0, -1))}>
              Older
            </button>
            <button type="button" disabled={!last} onClick={() => last && setPages([...pages, last.id])}>
              Newer
            </button>
          </>
        )}
      </div>
      {data.slice(0, PAGE).map((letter) => (
        <Letter key={letter.id} letter={letter} />
      ))}
    </div>
  );
}
