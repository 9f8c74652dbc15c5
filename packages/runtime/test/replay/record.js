import { defineTeam, replay } from 'troupe';
import { expect } from 'vitest';
import { launch, tempDir } from '../harness.js';

/** Runs a team in a folder of its own while `drive` does, then closes it. */
export async function record(children, drive, { dir = tempDir(), ...options } = {}) {
  const running = await launch(children, { dir, threads: 1, ...options });
  await drive(running);
  await running.team.idle();
  await running.team.close();
  return dir;
}

export const replayed = (children, dir, options) => replay(defineTeam({ name: 'test', children }), { dir, ...options });

export async function expectSame(children, dir, options) {
  const report = await replayed(children, dir, { timeoutMs: 10_000, ...options });
  expect(report.differences).toEqual([]);
  expect(report.skipped).toEqual([]);
  expect(report.agents).toBeGreaterThan(0);
  return report;
}

/** Records a team, and expects the same code to replay with no difference. */
export async function expectFaithful(children, drive, options) {
  return expectSame(children, await record(children, drive, options));
}
