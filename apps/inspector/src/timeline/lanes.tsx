import { clip, counted, duration, exactTime, timeOfDay } from '../parts/format.js';
import { rowsInSight, useViewport } from '../parts/viewport.js';
import type { Feed } from './feed.js';
import { type Scale, spanOf, spotsOf, ticksOf, xOf } from './scale.js';
import type { Mark, Scene, Window } from './scene.js';

const LANE = 44;
const NAMES = 130;
const MIDDLE = 28;
const LABEL_CHAR = 6.2;

function Band({ window, lane, scale }: { window: Window; lane: string; scale: Scale }) {
  const { owner, from, until, heard, missing } = window;
  const span = spanOf(scale, from, until);
  if (!span) return null;
  const kind = owner === lane ? 'window' : 'missed';
  const told =
    heard === undefined ? '' : `: ${heard} in time${missing.length ? `, missing ${missing.join(', ')}` : ''}`;
  return (
    <rect className={kind} {...span} y={MIDDLE - 9} height={18} rx={4}>
      <title>{`The window of ${owner}, ${duration(until - from)}${told}`}</title>
    </rect>
  );
}

interface LaneProps {
  marks: Mark[];
  scale: Scale;
  chosen?: number;
  onChoose(mark: Mark): void;
}

function Marks({ marks, scale, chosen, onChoose }: LaneProps) {
  const spots = spotsOf(marks, scale, chosen);
  return (
    <>
      {spots.map(({ mark: { event, since, kind } }) => {
        const span = since === undefined ? undefined : spanOf(scale, since, event.time);
        return span && <rect key={event.seq} className={`work ${kind}`} {...span} y={MIDDLE - 2} height={4} rx={2} />;
      })}
      {spots.map(({ mark, x, count, room }) => {
        const { event, kind } = mark;
        const letters = Math.floor((room - 10) / LABEL_CHAR);
        const label = `${kind === 'late' ? 'late: ' : ''}${event.type.replace(/^troupe\./, '')}`;
        return (
          // biome-ignore lint/a11y/noStaticElementInteractions: the list below has the same events for the keyboard.
          <g
            key={event.seq}
            className={`mark ${kind}${event.seq === chosen ? ' chosen' : ''}`}
            data-seq={event.seq}
            onClick={() => onChoose(mark)}
          >
            <title>{count > 1 ? `${event.type}, and ${counted(count - 1, 'other')}` : event.type}</title>
            <circle cx={x} cy={MIDDLE} r={kind === 'runtime' ? 4 : 5} />
            {(letters >= 7 || (kind === 'late' && letters >= 4)) && (
              <text x={x - 4} y={13}>
                {letters >= 7 ? clip(label, letters) : kind}
              </text>
            )}
          </g>
        );
      })}
    </>
  );
}

interface Props extends Omit<LaneProps, 'marks' | 'scale'> {
  names: string[];
  scene: Scene;
  feed: Feed;
  from: number;
  until: number;
}

export function Lanes({ names, scene, feed, from, until, chosen, onChoose }: Props) {
  const viewport = useViewport();
  const scale = { from, until, width: Math.max(1, viewport.width - NAMES) };
  const { first, end } = rowsInSight(viewport, LANE);
  const { step, times } = ticksOf(scale);
  const height = Math.max(names.length * LANE, viewport.height);
  const unloaded = feed.hasEarlier ? spanOf(scale, 0, feed.events[0]?.time ?? 0) : undefined;
  const windows = scene.windows.filter((window) => spanOf(scale, window.from, window.until));
  return (
    <div className="lanes">
      <svg className="axis" aria-hidden="true">
        {times.map((time) => (
          <text key={time} x={NAMES + xOf(scale, time)} y={16}>
            {step < 1000 ? exactTime(time) : timeOfDay(time)}
          </text>
        ))}
      </svg>
      <div ref={viewport.ref} className="scroll">
        <svg width="100%" height={height} aria-label="A lane for each agent">
          <g transform={`translate(${NAMES})`}>
            {times.map((time) => (
              <path key={time} className="rule" d={`M${xOf(scale, time)} 0v${height}`} />
            ))}
            {windows.map((window) => (
              <rect key={window.seq} className="shade" {...spanOf(scale, window.from, window.until)} height={height} />
            ))}
            {unloaded && <rect className="gap" {...unloaded} height={height} />}
            {unloaded && unloaded.width > 200 && (
              <text x={12} y={viewport.top + MIDDLE}>
                Earlier events are not loaded
              </text>
            )}
            {feed.gaps.map(({ beforeSeq, count, ...gap }) => (
              <rect key={beforeSeq} className="gap" {...spanOf(scale, gap.from, gap.until)} height={height}>
                <title>{`${counted(count, 'event')} skipped`}</title>
              </rect>
            ))}
          </g>
          {names.slice(first, end).map((name, offset) => (
            <g
              key={name}
              className="lane"
              data-lane={name}
              transform={`translate(${NAMES} ${(first + offset) * LANE})`}
            >
              <path className="rule" d={`M${-NAMES} ${LANE}H${scale.width}`} />
              <text className="name" x={14 - NAMES} y={MIDDLE}>
                <title>{name}</title>
                {clip(name, 15)}
              </text>
              {windows
                .filter(({ owner, missing }) => owner === name || missing.includes(name))
                .map((window) => (
                  <Band key={window.seq} window={window} lane={name} scale={scale} />
                ))}
              <Marks marks={scene.lanes.get(name) ?? []} scale={scale} chosen={chosen} onChoose={onChoose} />
            </g>
          ))}
        </svg>
      </div>
    </div>
  );
}
