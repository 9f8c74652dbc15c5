import assert from 'node:assert/strict';
import type { Team } from 'troupe';
import { adviser, guest, member, visitor } from './agents.js';

/** A new thread is costly, so only some waves start one and lose one. */
export const startsThreads = (number: number): boolean => number % 10 === 0;

interface Visit {
  thread?: 'own';
  /** What becomes of it before it leaves. */
  fate?(name: string): Promise<unknown>;
}

async function visit(team: Team, name: string, { thread, fate }: Visit): Promise<void> {
  await team.spawn(visitor, { name, thread });
  await team.publish('bell');
  await team.ask(name, 'work');
  await fate?.(name);
  await team.remove(name);
}

async function consult(team: Team, name: string): Promise<void> {
  await team.spawn(adviser, { name });
  for (const agent of [name, 'desk'])
    assert.deepEqual(await team.ask(agent, 'message', { text: name }), { text: 'Done.' });
  await team.remove(name);
}

async function host(team: Team, name: string): Promise<void> {
  await team.invite(guest, { name, quota: { messages: 100 } });
  await team.ask(name, 'work');
  await team.remove(name);
}

/** Agents of every kind come, work and go. No name is used twice. */
export async function wave(team: Team, number: number): Promise<void> {
  const fails = (type: string) => (name: string) => assert.rejects(team.ask(name, type), { code: 'STEP_FAILED' });
  const unread = (name: string) => team.pause(name).then(() => team.send(name, 'work'));
  await Promise.all([
    visit(team, `killed-${number}`, { fate: (name) => team.kill(name) }),
    visit(team, `thrower-${number}`, { fate: fails('stumble') }),
    visit(team, `sleeper-${number}`, { fate: unread }),
    consult(team, `adviser-${number}`),
    host(team, `guest-${number}`),
    team.workspace.openSubTeam({
      id: `crew-${number}`,
      goal: 'Finish.',
      members: [member],
      tasks: [{ id: `task-${number}`, title: 'Finish' }],
    }),
  ]);
  if (startsThreads(number)) {
    await visit(team, `loner-${number}`, { thread: 'own' });
    // On a shared thread, its exit would take any leak of that thread's with it.
    await visit(team, `quitter-${number}`, { thread: 'own', fate: fails('exit') });
  }
  await team.idle();
  assert.deepEqual((await team.agents()).map(({ name }) => name).sort(), ['desk', 'resident']);
}
