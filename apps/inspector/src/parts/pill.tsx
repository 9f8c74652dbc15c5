export type Tone = 'good' | 'busy' | 'warn' | 'bad' | 'plain';

const WORDS: [Tone, string[]][] = [
  ['good', ['live', 'running', 'done', 'met']],
  ['busy', ['starting', 'claimed', 'ready', 'open']],
  ['warn', ['restarting', 'paused', 'blocked', 'review', 'late']],
  ['bad', ['failed', 'disconnected', 'overdue']],
];

/** The colour of a status, be it an agent's, a task's or the connection's. */
export const toneOf = (status: string): Tone => WORDS.find(([, words]) => words.includes(status))?.[0] ?? 'plain';

export function Pill({ of, tone = toneOf(of) }: { of: string; tone?: Tone }) {
  return <span className={`pill ${tone}`}>{of}</span>;
}
