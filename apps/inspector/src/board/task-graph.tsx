import { useMemo, useState } from 'react';
import { Canvas } from '../graph/canvas.js';
import { useLayout } from '../graph/use-layout.js';
import { figure } from '../parts/format.js';
import { Empty, Pending } from '../parts/notices.js';
import { Pill, toneOf } from '../parts/pill.js';
import { MAX_DRAWN, planOf, type Task, tasksToDraw } from './plan.js';

export function TaskGraph({ tasks, chosen, onChoose }: { tasks: Task[]; chosen?: string; onChoose(id: string): void }) {
  const [search, setSearch] = useState('');
  const drawn = useMemo(() => tasksToDraw(tasks, search), [tasks, search]);
  const { data, error } = useLayout(useMemo(() => [planOf(drawn, 'RIGHT'), planOf(drawn, 'DOWN')], [drawn]));
  return (
    <>
      {(tasks.length > MAX_DRAWN || search) && (
        <div className="toolbar">
          <input
            type="search"
            aria-label="Find a task"
            placeholder="Find a task"
            value={search}
            onChange={(event) => setSearch(event.target.value)}
          />
          <span className="quiet">
            {figure(drawn.length)} of {figure(tasks.length)} tasks are drawn. Unfinished ones come first.
          </span>
        </div>
      )}
      {drawn.length === 0 && <Empty title="No task matches" />}
      {drawn.length > 0 && !data && <Pending error={error} />}
      {drawn.length > 0 && data && (
        <Canvas label="Tasks and their dependencies" drawings={data}>
          {({ boxes, lines }) => (
            <>
              <g className="arrow">
                {[...lines].map(([id, { path }]) => (
                  <path key={id} d={path} />
                ))}
              </g>
              {drawn
                .filter(({ id }) => boxes.has(id))
                .map(({ id, title, status, owner }) => (
                  <foreignObject key={id} {...boxes.get(id)}>
                    <button
                      type="button"
                      className={`task ${toneOf(status)}`}
                      title={title}
                      aria-pressed={id === chosen}
                      onClick={() => onChoose(id)}
                    >
                      <strong>{title}</strong>
                      <span className="quiet">
                        <Pill of={status} /> {owner}
                      </span>
                    </button>
                  </foreignObject>
                ))}
            </>
          )}
        </Canvas>
      )}
    </>
  );
}
