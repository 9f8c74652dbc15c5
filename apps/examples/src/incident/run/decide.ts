// The two ways in which a person decides. Nothing else does: silence leaves a decision open.
import { createInterface } from 'node:readline';
import type { Team } from 'troupe';
import { InputError } from '../../program/input-error.js';
import { printable } from '../../program/text.js';
import { rankOf, remediationId } from '../board.js';
import type { Flags } from './flags.js';

export async function decideByFlags({ workspace }: Team, { approve, reject, by = '' }: Flags): Promise<void> {
  const decisions = await workspace.decisions();
  // All are checked before any is made, so that a slip in one number changes nothing.
  const answers = [...new Set([...approve, ...reject])].flatMap((rank) => {
    const choice = approve.includes(rank) ? 'approve' : 'reject';
    const decision = decisions.find(({ id }) => id === remediationId(rank));
    if (!decision) throw new InputError(`No remediation was proposed for incident ${rank}.`);
    if (decision.status === 'open') return { id: decision.id, choice };
    if (decision.choice === choice && decision.by === by) return [];
    throw new InputError(`${decision.by} chose to ${decision.choice} remediation ${rank} already, and that stands.`);
  });
  for (const { id, choice } of answers) await workspace.decide(id, { choice, by });
}

export async function decideAtPrompt({ workspace }: Team): Promise<void> {
  const open = await workspace.decisions({ status: 'open' });
  if (open.length === 0) return;
  const reader = createInterface({ input: process.stdin, output: process.stdout });
  const lines = reader[Symbol.asyncIterator]();
  try {
    for (const { id, owner } of open.sort((one, other) => rankOf(one.id) - rankOf(other.id))) {
      reader.setPrompt(`${printable(owner)}, remediation ${rankOf(id)}: approve, reject, or Enter for later? `);
      let choice: string;
      do {
        reader.prompt();
        const { done, value } = await lines.next();
        if (done) return void process.stdout.write('\n');
        choice = value.trim().toLowerCase();
      } while (!['approve', 'reject', ''].includes(choice));
      if (choice !== '') await workspace.decide(id, { choice, by: owner });
    }
  } finally {
    reader.close();
  }
}
