// The agents of `--model`. The program tells them which model with `team.configure`.
import { claudeAgent } from 'troupe/claude';
import { events } from '../events.js';
import { BOOK } from '../lesson.js';

const model = 'claude-haiku-5-5';

/** Takes the depth expert's place, and publishes the same event. */
export const claudeExpert = claudeAgent(import.meta, {
  name: 'claude-expert',
  model,
  instructions: `A student is giving a report on ${BOOK}. Rate each answer for depth, and publish one observation for it, with the answer's topic.
A 1 only names or retells. A 2 gives a reason or a telling detail. A 3 ties a detail of the book to what it means.
Recommend a probe for anything below 3. Give your evidence in ten words or fewer.`,
  subscribes: ['answer.given'],
  publishes: { 'observation.depth': events['observation.depth'] },
  conversation: 'none',
  teammates: false,
  maxTokens: 2000,
});

/** The coordinator asks it what to do with what each window held. */
export const judge = claudeAgent(import.meta, {
  name: 'judge',
  model,
  instructions: `You steer a five-minute report on ${BOOK} that must cover five topics. After an answer, choose between one probing question and moving on.
You get the answer, the depth expert's rating if it came in time, and the clock. A probe takes about 15 seconds, and spareSeconds is the time beyond what the remaining topics need.
When depth says probe and the clock's pressure is high, weigh the two. Give your reason in one short sentence.`,
  conversation: 'none',
  teammates: false,
  maxTokens: 2000,
});
