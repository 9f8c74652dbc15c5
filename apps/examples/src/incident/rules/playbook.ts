import type { Signal } from './signals.js';

const MAX_STEPS = 2;

const PLAYBOOK: [RegExp, string][] = [
  [/no space left|disk (is )?full|ENOSPC|disk quota/i, 'Free or add disk space, and find what filled it.'],
  [/out ?of ?memory|oom-kill|heap space/i, 'Find what grew in memory, then raise the limit or restart the process.'],
  [/too many open files|EMFILE/i, 'Look for leaked files or sockets, and raise the limit on open files.'],
  [/certificate|x509|handshake/i, 'Check the expiry and the chain of the certificates.'],
  [/deadlock|lock wait/i, 'Find the transactions that hold the locks, and end the oldest.'],
  [
    /pool.*(exhaust|time)|too many (connections|clients)/i,
    'Find what holds the connections before enlarging the pool.',
  ],
  [
    /password|authenticat|unauthori[sz]ed|denied|^HTTP 40[13]/i,
    'See who is refused: renew their credentials, or block them.',
  ],
  [/^HTTP 429|rate limit|throttl/i, 'Find the client that sends too much, and slow it down.'],
  [
    /connection (refused|reset|broken|closed|lost)|ECONN|broken pipe|unreachable|cannot open channel|\bsock(et)?\b|end of stream/i,
    'Check that the peers in these lines are up and can reach each other, and read their logs for the same minutes.',
  ],
  [/timed? ?out|deadline exceeded/i, 'Check the load and the latency of what was being waited for.'],
  [/^HTTP 5/, 'Check the service behind these requests, and take failing instances out of rotation.'],
];

/** General advice, by the words of the first signals that have any. */
export function firstSteps(signals: readonly Signal[]): string {
  const steps = signals.flatMap(({ level, first }) => {
    if (level === 'change') return 'Look at what that change did, and roll it back if it can be.';
    return PLAYBOOK.find(([words]) => words.test(first.quote))?.[1] ?? [];
  });
  const advice = [...new Set(steps)].slice(0, MAX_STEPS).join(' ');
  return advice || 'No standard step fits. Take the cited lines to whoever owns the code that wrote them.';
}
