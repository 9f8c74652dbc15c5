import { defineTeam } from 'troupe';
import { testTeam } from 'troupe/testing';
import { expect, onTestFinished } from 'vitest';
import { launch, refusal, script } from '../../runtime/test/harness.js';
import { hand } from './agents.js';

export { gate, refusal, script, tempDir } from '../../runtime/test/harness.js';

/** A `hand`, with the scripts that it runs on `ready`, `submitted`, `assignment` and `outcome`. */
export function member(name, { role, fresh, restart, args, ...scripts } = {}) {
  const input = Object.fromEntries(Object.entries(scripts).map(([occasion, fn]) => [occasion, script(fn, args)]));
  return { agent: hand, name, input, role, fresh, restart };
}

/** The board's calls, as the `hand` of that name makes them. */
export function boardOf(ask, name) {
  const make = async (call, args) => {
    const { result, error } = await ask(name, 'call', { call, args });
    if (error) throw Object.assign(new Error(error.message), error);
    return result;
  };
  return new Proxy(
    {},
    {
      get:
        (_, call) =>
        (...args) =>
          make(call, args),
    },
  );
}

function access(team) {
  return {
    board: team.workspace,
    as: (name) => boardOf(team.ask, name),
    run: (name, fn, args) => team.send(name, 'run', script(fn, args)),
    statuses: async () => Object.fromEntries((await team.workspace.tasks()).map(({ id, status }) => [id, status])),
  };
}

const childrenOf = (members) => members.map((each) => (typeof each === 'string' ? member(each) : each));

/** Starts a team. A name among its members stands for a `hand` with no scripts. */
export async function open(members, { roles, workspace, tree, ...options } = {}) {
  const launched = await launch(childrenOf(members), { threads: 2, ...options, tree: { roles, workspace, ...tree } });
  const { team, dataOf } = launched;
  const settled = async (type) => {
    await team.idle();
    return dataOf(type);
  };
  return { ...launched, ...access(team), settled };
}

/** The same in simulated time, which begins at `start`. */
export async function simulate(members, { roles, workspace, start = 0, ...options } = {}) {
  const definition = defineTeam({ name: 'test', roles, workspace, children: childrenOf(members) });
  const quiet = { stream: { write() {} } };
  const team = await testTeam(definition, { threads: 1, log: quiet, clock: { start: new Date(start) }, ...options });
  onTestFinished(() => team.close({ drainMs: 0 }));
  const seen = (type) => team.events.filter((event) => event.type === type);
  return { team, ...access(team), seen, advance: team.clock.advance };
}

export const task = (id, more) => ({ id, title: `Do ${id}`, ...more });

export async function expectRefused(call, words, code = 'WORKSPACE_REFUSED') {
  expect(await refusal(call)).toMatchObject({ code, message: expect.stringContaining(words) });
}

export async function claimAndComplete({ board, data, self }) {
  if (await board.claim(data.id)) await board.complete(data.id, { result: self.name });
}

export const WORKER = { reads: ['*'], changes: ['work', 'artifacts', 'notes'], contacts: ['*'] };
export const REVIEWER = { reads: ['*'], changes: ['reviews'] };
export const HOUR = 3_600_000;
