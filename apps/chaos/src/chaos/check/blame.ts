// No crash and no dead letter without a fault that explains it.
import type { DeadLetter } from 'troupe';
import { type Evidence, eventsOf, jobIn, reportsOf } from '../evidence.js';
import { ATTEMPTS, TRAPPED } from '../team/protocol.js';

/** A spawn whose first start is blocked fails its spawner, with the same words. */
const isBlock = ({ message }: Error) => message.includes('blocked for longer than blockedAfterMs');

const crashesOf = (evidence: Evidence) => eventsOf(evidence, 'troupe.agent.crashed').map(({ data }) => data);

export function* checkCrashes(evidence: Evidence): Generator<string> {
  const unspent = reportsOf(evidence, 'trap').map(({ agent, kind }) => `${agent} ${kind}`);
  for (const { agent, error } of crashesOf(evidence)) {
    // A busy machine can keep any thread waiting for `blockedAfterMs`, so a block needs no spin to explain it.
    if (error.code === 'KILLED' || isBlock(error)) continue;
    const kind = error.code === 'THREAD_ENDED' ? 'exit' : error.message.includes(TRAPPED) && 'throw';
    const at = unspent.indexOf(`${agent} ${kind}`);
    if (at < 0) yield `crash: no fault explains that of ${agent}: ${error.message}`;
    else unspent.splice(at, 1);
  }
}

export function* checkDeadLetters(evidence: Evidence): Generator<string> {
  const traps = reportsOf(evidence, 'trap');
  const blocks = crashesOf(evidence).filter(({ error }) => isBlock(error));
  function isExplained({ agent, event, code, error }: DeadLetter, life: number): boolean {
    const job = evidence.jobs.get(jobIn(event) ?? 0);
    if (!job) return false;
    if (code === 'MODEL_FAILED') return evidence.refusedByModel.has(job.n);
    if (error?.code === 'PROCESS_ENDED') return life - job.life >= ATTEMPTS;
    const sprung = traps.filter((trap) => trap.agent === agent && trap.n === job.n);
    const spins = sprung.filter(({ kind }) => kind === 'spin').length;
    const blocked = blocks.filter((crash) => crash.agent === agent && crash.seq === event.seq).length;
    return code === 'STEP_FAILED' && sprung.length - spins + Math.max(spins, blocked) >= ATTEMPTS;
  }
  const announced = eventsOf(evidence, 'troupe.dead-letter');
  for (const { data, life } of announced) {
    if (!isExplained(data, life)) yield `dead letter: no fault explains this one of ${data.agent}: ${data.message}`;
  }
  const stored = evidence.closing?.deadLetters.map(({ id }) => id);
  if (stored && stored.join() !== announced.map(({ seq }) => seq).join()) {
    yield `dead letter: ${announced.length} were announced, and they are not the ${stored.length} that are stored`;
  }
}
