import type { Screen } from '../../program/screen.js';
import { STAND_IN_LATENCY_MS } from '../agents/depth-expert.js';
import { BOOK, LESSON_SECONDS, MODEL_WINDOW_MS, TOPICS, WINDOW_MS } from '../lesson.js';
import type { Staging } from '../team.js';

export function printIntroduction(
  screen: Screen,
  { speed = 1, slowOn, sequential, model }: Staging,
  source: string,
): void {
  const { usual, slow } = STAND_IN_LATENCY_MS;
  const pace = speed === 1 ? 'The lesson runs in real time.' : `The lesson's clock runs ${speed} times as fast.`;
  const manner = sequential
    ? 'Four agents take turns: while one acts, the others are paused.'
    : `Four agents watch at once, and the coordinator decides from what comes in a real ${model ? MODEL_WINDOW_MS : WINDOW_MS} ms.`;
  const latency = `${usual} ms${slowOn ? ` (${slow} ms on the ${slowOn})` : ''}`;
  screen.note(`A book report on ${BOOK}: ${LESSON_SECONDS / 60} minutes, ${TOPICS.length} topics`, 'bold');
  screen.note(`${manner} ${pace}`);
  const heuristic = `Depth is rated by a heuristic, after a wait of ${latency} that stands in for a model's latency.`;
  screen.note(model ? `${model} rates each answer, and judges whether to probe.` : heuristic, 'dim');
  screen.note(source, 'dim');
}
