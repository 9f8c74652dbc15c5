import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { defineTeam, startTeam } from 'troupe';
import { expect, onTestFinished } from 'vitest';
import { puppet } from './fixtures/puppet.js';

export function tempDir() {
  const dir = mkdtempSync(join(tmpdir(), 'troupe-test-'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

/** Something that an agent can wait for on its own thread, and that the test opens. */
export function gate() {
  const path = join(tempDir(), 'open');
  return { path, open: () => writeFileSync(path, '') };
}

export const named = (name, options) => ({ agent: puppet, name, ...options });

/** The data of a `run` event. The function runs in the puppet's thread, so it can use only its argument. */
export const script = (fn, args) => ({ source: String(fn), args });

/** Starts a team with short backoffs that is closed when the test ends, and records its events and log. */
export async function launch(children, { tree, ...options } = {}) {
  const definition = defineTeam({ name: 'test', backoff: { initialMs: 1, maxMs: 5 }, ...tree, children });
  const logs = [];
  const stream = { write: (line) => logs.push(JSON.parse(line)) };
  const team = await startTeam(definition, { log: { stream }, ...options });
  onTestFinished(() => team.close({ drainMs: 0 }));
  const events = [];
  team.subscribe('*', (event) => events.push(event));
  team.subscribe('troupe.*', (event) => events.push(event));
  const seen = (type) => events.filter((event) => event.type === type);
  const said = () => logs.filter(({ mark }) => mark).map(({ agent, msg }) => `${agent} ${msg}`);
  return {
    team,
    logs,
    seen,
    /** What the agents have said with `say`. Unlike events, a crash does not take it back. */
    said,
    hears: (line) => expect.poll(said).toContain(line),
    dataOf: (type) => seen(type).map(({ data }) => data),
    async until(type, count = 1) {
      await expect.poll(() => seen(type).length).toBeGreaterThanOrEqual(count);
      return seen(type)[count - 1];
    },
    info: async (name) => (await team.agents()).find((agent) => agent.name === name),
    notes: async (name) => (await team.ask(name, 'get')).notes,
    restarts: async () => Object.fromEntries((await team.agents()).map(({ name, restarts }) => [name, restarts])),
  };
}

/** The error that a promise rejects with. */
export const refusal = (promise) =>
  promise.then(
    () => expect.unreachable('It was not refused.'),
    (error) => error,
  );
