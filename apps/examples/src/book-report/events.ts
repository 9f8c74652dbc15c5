import { z } from 'zod';
import { TOPICS } from './lesson.js';

export const MAX_ANSWER_LENGTH = 64 * 1024;

const topic = z.enum(TOPICS);
const rating = z.literal([1, 2, 3]);
const action = z.enum(['probe', 'move-on']);

export const gradeSchema = z.object({
  letter: z.enum(['A', 'B', 'C', 'D', 'F']),
  score: z.number(),
  ratings: z.array(z.object({ topic, rating })),
});

/** Everything that is said in the room. These give the agents their types, and the hub its checks. */
export const events = {
  'lesson.started': z.object({}),
  'lesson.ended': z.object({ reason: z.enum(['covered', 'time-up', 'student-left']) }),
  'question.asked': z.object({ topic, text: z.string(), probe: z.boolean() }),
  'question.passed': z.object({}),
  'answer.given': z.object({ topic, text: z.string().min(1).max(MAX_ANSWER_LENGTH) }),
  'answer.heard': z.object({}),
  'student.left': z.object({}),
  'observation.time': z.object({
    secondsLeft: z.number(),
    spareSeconds: z.number(),
    pressure: z.enum(['low', 'medium', 'high']),
  }),
  'observation.depth': z.object({ topic, rating, recommends: action, evidence: z.string() }),
  'observation.grade': gradeSchema,
  'decision.made': z.object({ action, reason: z.string() }),
};

export type EventType = keyof typeof events;
export type Data<Type extends EventType> = z.infer<(typeof events)[Type]>;
export type Grade = z.infer<typeof gradeSchema>;
