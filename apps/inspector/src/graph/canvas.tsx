import { type PointerEvent, type ReactNode, useEffect, useState } from 'react';
import { useViewport } from '../parts/viewport.js';
import { type Drawing, scaleToFit } from './drawing.js';

/** Smaller than this cannot be read, so a large graph scrolls. */
const LEAST_FIT = 0.6;
const MOST_FIT = 1.15;

function drag({ buttons, pointerType, currentTarget, movementX, movementY }: PointerEvent) {
  if (buttons === 1 && pointerType === 'mouse') currentTarget.scrollBy(-movementX, -movementY);
}

interface Props {
  label: string;
  /** Of one graph. The one that fits best is shown. */
  drawings: Drawing[];
  children(drawing: Drawing): ReactNode;
}

export function Canvas({ label, drawings, children }: Props) {
  const viewport = useViewport();
  const [zoom, setZoom] = useState<number>();
  // The frame's size does not depend on scrollbars, which the choice of drawing could add or take away.
  const room = { width: viewport.width - 16, height: viewport.height - 16 };
  const fitOf = (drawing: Drawing) => Math.min(MOST_FIT, scaleToFit(drawing, room));
  const drawing = drawings.reduce((best, each) => (fitOf(each) > fitOf(best) ? each : best));
  const scale = zoom ?? Math.max(LEAST_FIT, fitOf(drawing));
  const { ref, width } = viewport;
  useEffect(() => {
    // A graph too large to fit opens where the action is.
    if (width > 0)
      ref.current?.querySelector('.leaf[aria-current]')?.scrollIntoView({ block: 'center', inline: 'center' });
  }, [ref, width]);
  return (
    <div className="canvas" ref={viewport.ref}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the arrow keys scroll it. */}
      <section className="pan" aria-label={label} tabIndex={0} onPointerMove={drag}>
        {/* biome-ignore lint/a11y/noSvgWithoutTitle: the section names it, and a title would be a tooltip over all of it. */}
        <svg
          viewBox={`0 0 ${drawing.width} ${drawing.height}`}
          width={drawing.width * scale}
          height={drawing.height * scale}
        >
          <marker
            id="arrow"
            viewBox="0 0 8 8"
            refX="7"
            refY="4"
            markerWidth="8"
            markerHeight="8"
            markerUnits="userSpaceOnUse"
            orient="auto"
          >
            <path d="M0 .5 8 4 0 7.5z" />
          </marker>
          {children(drawing)}
        </svg>
      </section>
      <div className="zoom">
        <button type="button" aria-label="Zoom out" onClick={() => setZoom(Math.max(0.1, scale / 1.25))}>
          −
        </button>
        <button type="button" onClick={() => setZoom(fitOf(drawing) < LEAST_FIT ? fitOf(drawing) : undefined)}>
          Fit
        </button>
        <button type="button" aria-label="Zoom in" onClick={() => setZoom(Math.min(3, scale * 1.25))}>
          +
        </button>
      </div>
    </div>
  );
}
