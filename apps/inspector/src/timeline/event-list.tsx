import { type KeyboardEvent, useEffect, useMemo } from 'react';
import { clip, exactTime } from '../parts/format.js';
import { Pill } from '../parts/pill.js';
import { keepFocus, rowAfterKey, rowsInSight, scrollToRow, useViewport } from '../parts/viewport.js';
import type { Event } from './feed.js';
import type { Mark } from './scene.js';

const ROW = 26;

const glimpseOf = ({ data, cut, forgotten }: Event) => {
  if (cut || forgotten) return forgotten ? 'forgotten' : '…';
  const json = JSON.stringify(data);
  return json === '{}' ? '' : clip(json, 120);
};

/** The newest first. */
export function EventList({ marks, chosen, onChoose }: { marks: Mark[]; chosen?: number; onChoose(mark: Mark): void }) {
  const viewport = useViewport();
  const rows = useMemo(() => marks.toReversed(), [marks]);
  const at = rows.findIndex(({ event }) => event.seq === chosen);
  const { first, end } = rowsInSight(viewport, ROW);
  useEffect(() => scrollToRow(viewport.ref.current, at, ROW), [viewport.ref, at]);

  function onKeyDown(event: KeyboardEvent) {
    const next = rows[rowAfterKey(event.key, at, rows.length) ?? -1];
    if (!next) return;
    event.preventDefault();
    onChoose(next);
  }

  return (
    <div
      ref={viewport.ref}
      className="events"
      role="listbox"
      aria-label="Events, the newest first"
      aria-activedescendant={at >= first && at < end ? `event-${chosen}` : undefined}
      tabIndex={0}
      onKeyDown={onKeyDown}
      onFocus={keepFocus}
    >
      <div style={{ height: rows.length * ROW }}>
        {rows.slice(first, end).map((mark, offset) => {
          const { seq, time, type, source, to } = mark.event;
          return (
            // biome-ignore lint/a11y/useKeyWithClickEvents: the list takes the keys for its rows.
            <div
              key={seq}
              id={`event-${seq}`}
              className={`row ${mark.kind}`}
              role="option"
              tabIndex={-1}
              aria-selected={seq === chosen}
              style={{ top: (first + offset) * ROW }}
              onClick={() => onChoose(mark)}
            >
              <span className="quiet">{exactTime(time)}</span>
              <span>{to ? `${source} → ${to}` : source}</span>
              <span className="mono type">
                {type} {mark.kind === 'late' && <Pill of="late" />}
              </span>
              <span className="quiet mono">{glimpseOf(mark.event)}</span>
            </div>
          );
        })}
      </div>
    </div>
  );
}
