import type { Chart } from '@troupe/troupe/control-api';
import { useMemo } from 'react';
import { Canvas } from '../graph/canvas.js';
import type { Box, Drawing } from '../graph/drawing.js';
import { useLayout } from '../graph/use-layout.js';
import { counted } from '../parts/format.js';
import { Pending } from '../parts/notices.js';
import { boxId, type Caption, type Figure, figureOf, graphOf, headHeight, LINE, TITLE } from './figure.js';
import type { Watched } from './use-watch.js';

/** A machine with more states than this is laid out in one direction only, to save time. */
const TRY_BOTH_UP_TO = 60;

const countOf = ({ transition }: Caption, watched?: Watched) => watched?.counts.get(transition ?? '') ?? 0;

/** Its key changes with each firing, which plays the glow again. */
function Label({ caption, count, box, inset }: { caption: Caption; count: number; box: Box; inset: number }) {
  return (
    <g className={caption.transition ? 'caption event' : 'caption'} data-fired={count || undefined}>
      <title>{count ? `${caption.full}\nFired ${counted(count, 'time')} while you watched` : caption.full}</title>
      {count > 0 && <rect key={count} className="glow" {...box} rx={5} />}
      <text x={box.x + inset} y={box.y + box.height / 2}>
        {caption.text}
      </text>
    </g>
  );
}

function State({ shape, box, watched }: { shape: Figure['states'][number]; box: Box; watched?: Watched }) {
  const { state, title, isRegion, isLeaf, lines } = shape;
  const { x, y, width, height } = box;
  const kinds = ['state', state.type, isLeaf && 'leaf', isRegion && 'region'].filter(Boolean).join(' ');
  return (
    <g className={kinds} data-state={state.key} aria-current={watched?.active.includes(state.id) || undefined}>
      <rect {...box} rx={8}>
        <title>{state.description ? `${state.id}\n${state.description}` : state.id}</title>
      </rect>
      {state.type === 'final' && <rect x={x + 3} y={y + 3} width={width - 6} height={height - 6} rx={5} />}
      <text className="title" x={x + 12} y={y + TITLE / 2}>
        {title}
      </text>
      {lines.length > 0 && <path className="rule" d={`M${x} ${y + TITLE}h${width}`} />}
      {lines.length > 0 && !isLeaf && <path className="rule" d={`M${x} ${y + headHeight(lines)}h${width}`} />}
      {lines.map((line, index) => (
        <Label
          key={line.id}
          caption={line}
          count={countOf(line, watched)}
          box={{ x: x + 5, y: y + TITLE + 4 + index * LINE, width: width - 10, height: LINE }}
          inset={7}
        />
      ))}
    </g>
  );
}

function Shapes({ figure, drawing, watched }: { figure: Figure; drawing: Drawing; watched?: Watched }) {
  const { boxes, lines } = drawing;
  return (
    <>
      {figure.states.map((shape) => {
        const box = boxes.get(boxId(shape.state.id));
        return box && <State key={shape.state.id} shape={shape} box={box} watched={watched} />;
      })}
      {figure.starts.map(({ id }) => {
        const box = boxes.get(id);
        return (
          <g key={id} className="arrow">
            {box && <circle cx={box.x + 5} cy={box.y + 5} r={5} />}
            <path d={lines.get(`from ${id}`)?.path} />
          </g>
        );
      })}
      {figure.arrows.map((arrow) => {
        const { path, label } = lines.get(arrow.id) ?? {};
        const count = countOf(arrow, watched);
        return (
          <g key={arrow.id} className="arrow">
            <path d={path} />
            {count > 0 && <path key={count} className="glow" d={path} />}
            {label && <rect {...label} rx={5} />}
            {label && <Label caption={arrow} count={count} box={label} inset={5} />}
          </g>
        );
      })}
    </>
  );
}

export function Statechart({ chart, name, watched }: { chart: Chart; name: string; watched?: Watched }) {
  const figure = useMemo(() => figureOf(chart, name), [chart, name]);
  const graphs = useMemo(() => {
    const directions = (['DOWN', 'RIGHT'] as const).slice(0, figure.states.length > TRY_BOTH_UP_TO ? 1 : 2);
    return directions.map((direction) => graphOf(figure, direction));
  }, [figure]);
  const { data, error } = useLayout(graphs);
  if (!data) return <Pending error={error} />;
  return (
    <Canvas label="Statechart" drawings={data}>
      {(drawing) => <Shapes figure={figure} drawing={drawing} watched={watched} />}
    </Canvas>
  );
}
