import { z } from 'zod';
import { firstSteps } from './playbook.js';
import { isRoutine, isSuspect, type Signal } from './signals.js';
import type { Incident } from './timeline.js';
import { timeOfDay } from './timestamp.js';

const citation = z.object({
  file: z.string(),
  line: z.int(),
  quote: z.string().describe('Words of that line, exactly as they are there.'),
});

export const hypothesisSchema = z.object({
  statement: z.string().describe('What may have happened, in two or three sentences.'),
  cause: citation.nullable().describe('The line that shows the trigger, or null if the logs show none.'),
  effects: z.array(citation).describe('One to five lines that show the trouble.'),
  remediation: z.string().describe('What a person should do first.'),
});

export type Citation = z.infer<typeof citation>;
export type Hypothesis = z.infer<typeof hypothesisSchema>;

/** The result of a hypothesis task. */
export interface Draft extends Hypothesis {
  by: 'rules' | 'Claude';
  /** Why the rules drafted it although Claude was asked. */
  modelFailure?: string;
}

const MAX_EFFECTS = 3;
const MAX_NAMED_CHARS = 100;

const cite = ({ first: { file, line, quote } }: Signal): Citation => ({ file, line, quote });

function named({ first: { quote } }: Signal): string {
  return `"${quote.length > MAX_NAMED_CHARS ? `${quote.slice(0, MAX_NAMED_CHARS)}…` : quote}"`;
}

const times = ({ count }: Signal): string => (count === 1 ? 'once' : `${count.toLocaleString('en-US')} times`);

/**
 * A heuristic: it blames a change that came before the trouble, or else the earliest unusual pattern. After a
 * rejection it claims less, and blames nothing.
 */
export function draftOf({ signals }: Incident, rejected: boolean): Hypothesis {
  const problems = signals.filter(({ level }) => level !== 'change');
  const unusual = problems.filter((signal) => !isRoutine(signal));
  const trouble = unusual.length > 0 ? unusual : problems;
  const [main] = trouble;
  if (!main) throw new Error('An incident has at least one warning or error.');
  const suspects = signals
    .filter((signal) => !rejected && isSuspect(signal) && signal.first.time <= main.first.time)
    .sort((one, other) => one.first.time - other.first.time || one.first.line - other.first.line);
  const cause = suspects.find(({ level }) => level === 'change') ?? suspects[0];
  const effects = trouble
    .filter((signal) => signal !== cause && signal.first.time >= (cause?.first.time ?? 0))
    .slice(0, MAX_EFFECTS);
  const [effect] = effects;
  if (!cause || !effect) {
    return {
      statement: `${named(main)} was logged ${times(main)}, from ${timeOfDay(main.first.time)}. No earlier warning, error or change was found to explain it.`,
      cause: null,
      effects: trouble.slice(0, MAX_EFFECTS).map(cite),
      remediation: firstSteps(trouble),
    };
  }
  return {
    statement: `It began at ${timeOfDay(cause.first.time)} with ${named(cause)} (${times(cause)}), which may have led to ${named(effect)} (${times(effect)}, from ${timeOfDay(effect.first.time)}), or share a cause with it.`,
    cause: cite(cause),
    effects: effects.map(cite),
    remediation: firstSteps([cause, ...effects]),
  };
}
