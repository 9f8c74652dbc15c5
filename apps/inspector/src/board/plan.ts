import type { Reads } from '@troupe/troupe/control-api';
import type { ElkNode } from 'elkjs/lib/elk-api.js';
import { LAYERED } from '../graph/drawing.js';

export type Task = Reads['/v1/tasks'][number];

export const TASK = { width: 200, height: 52 };
export const MAX_DRAWN = 150;

const URGENCY: Task['status'][] = ['blocked', 'review', 'claimed', 'ready', 'waiting', 'done', 'cancelled'];

/** Of a plan too large to draw, the tasks that most need a look, still in the plan's order. */
export function tasksToDraw(tasks: Task[], search: string): Task[] {
  const words = search.trim().toLowerCase();
  const found = tasks.filter(({ id, title, owner, status }) =>
    `${id} ${title} ${owner ?? ''} ${status}`.toLowerCase().includes(words),
  );
  const urgent = new Set(
    found.toSorted((a, b) => URGENCY.indexOf(a.status) - URGENCY.indexOf(b.status)).slice(0, MAX_DRAWN),
  );
  return found.filter((task) => urgent.has(task));
}

/** It holds nothing that changes with a task's status, so the drawing keeps still as the work goes on. */
export function planOf(tasks: Task[], direction: 'DOWN' | 'RIGHT'): ElkNode {
  const drawn = new Set(tasks.map(({ id }) => id));
  return {
    id: 'the plan',
    layoutOptions: {
      ...LAYERED,
      'elk.hierarchyHandling': 'SEPARATE_CHILDREN',
      'elk.direction': direction,
      'elk.layered.spacing.nodeNodeBetweenLayers': '36',
    },
    children: tasks.map(({ id }) => ({ id, ...TASK })),
    edges: tasks.flatMap(({ id, dependsOn }) =>
      dependsOn
        .filter((each) => drawn.has(each))
        .map((each) => ({ id: JSON.stringify([each, id]), sources: [each], targets: [id] })),
    ),
  };
}
