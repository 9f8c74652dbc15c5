import { useMemo, useState } from 'react';
import { counted, duration, figure } from '../parts/format.js';
import { Empty, Pending, Stale } from '../parts/notices.js';
import type { AgentNode } from '../tree/rows.js';
import { EventDetail } from './event-detail.js';
import { EventList } from './event-list.js';
import type { Event } from './feed.js';
import { Lanes } from './lanes.js';
import { type Mark, sceneOf } from './scene.js';
import { useFeed } from './use-feed.js';

const SPANS = [200, 1000, 3000, 10_000, 60_000, 600_000, 3_600_000];
/** The share of the width that is kept clear after the newest event, for its label. */
const MARGIN = 0.12;
/** In a team with more agents than this, those with no events get no lane. */
const ALL_LANES_UP_TO = 30;

const LEGEND = {
  event: 'event',
  work: 'time since its cause',
  runtime: 'runtime',
  window: 'collection window',
  missed: 'missing from it',
  late: 'late',
  trouble: 'trouble',
};

export function TimelineView({ agents }: { agents: AgentNode[] }) {
  const [type, setType] = useState('');
  const [span, setSpan] = useState(10_000);
  /** Where the view ends while it is held still. */
  const [held, hold] = useState<number>();
  const [chosen, setChosen] = useState<Event>();
  const { data: feed, error } = useFeed(type, held !== undefined);
  const events = feed?.events;
  const scene = useMemo(() => sceneOf(events ?? []), [events]);
  const names = useMemo(() => {
    const listed = agents
      .map(({ name }) => name)
      .filter((name) => agents.length <= ALL_LANES_UP_TO || scene.lanes.has(name));
    return [
      ...new Set([...['outside', 'troupe'].filter((name) => scene.lanes.has(name)), ...listed, ...scene.lanes.keys()]),
    ];
  }, [agents, scene]);

  const [oldest, newest] = [events?.[0]?.time ?? 0, events?.at(-1)?.time ?? 0];
  const end = held ?? newest;
  const until = end + span * MARGIN;
  const skipped = feed?.gaps.reduce((sum, { count }) => sum + count, 0) ?? 0;

  function choose(event: Event) {
    setChosen(event);
    hold(event.time > end || event.time < until - span ? Math.min(newest, event.time + span / 3) : end);
  }

  function goLive() {
    hold(undefined);
    setChosen(undefined);
  }

  const choosing = { chosen: chosen?.seq, onChoose: ({ event }: Mark) => choose(event) };
  return (
    <>
      <div className="toolbar">
        <button
          type="button"
          className={held === undefined ? 'fixed' : 'fixed primary'}
          disabled={!events?.length}
          onClick={() => (held === undefined ? hold(end) : goLive())}
        >
          {held === undefined ? 'Hold' : 'Go live'}
        </button>
        <select
          aria-label="Time across the lanes"
          value={span}
          onChange={(event) => setSpan(Number(event.target.value))}
        >
          {SPANS.map((each) => (
            <option key={each} value={each}>
              {duration(each)}
            </option>
          ))}
        </select>
        <input
          type="range"
          className="grow"
          aria-label="Move through time"
          min={0}
          max={1000}
          step={5}
          value={newest > oldest ? (1000 * (end - oldest)) / (newest - oldest) : 1000}
          disabled={!events?.length}
          onChange={(event) => hold(oldest + ((newest - oldest) * event.target.valueAsNumber) / 1000)}
        />
        <form
          onSubmit={(event) => {
            event.preventDefault();
            setType(String(new FormData(event.currentTarget).get('type')).replaceAll(' ', ''));
            goLive();
          }}
        >
          <input name="type" aria-label="Only these types" placeholder="Types, as a.b, c.*  ↵" autoComplete="off" />
        </form>
      </div>
      {!feed && <Pending error={error} />}
      {events?.length === 0 && <Empty title={type ? `No recent event matches ${type}` : 'No events yet'} />}
      {feed && feed.events.length > 0 && (
        <>
          <Stale error={error} />
          <Lanes names={names} scene={scene} feed={feed} from={until - span} until={until} {...choosing} />
          <div className="toolbar legend">
            {Object.entries(LEGEND).map(([kind, meaning]) => (
              <span key={kind} className={`swatch ${kind}`}>
                {meaning}
              </span>
            ))}
            <span className="grow" />
            <span>{counted(feed.events.length, 'event')}</span>
            {skipped > 0 && (
              <span
                className="swatch gap"
                title="More came between two reads than the page fetches. All are in the journal."
              >
                {type && 'up to '}
                {figure(skipped)} skipped between them
              </span>
            )}
          </div>
          <div className="split">
            <EventList marks={scene.marks} {...choosing} />
            <section className="panel" aria-label="Event">
              {chosen ? (
                <EventDetail event={chosen} onChoose={choose} />
              ) : (
                <Empty title="Choose an event">Its data and causes show here.</Empty>
              )}
            </section>
          </div>
        </>
      )}
    </>
  );
}
