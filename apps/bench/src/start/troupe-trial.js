// @ts-check
// JavaScript, and with late imports, because loading Troupe is timed and a TypeScript loader must not be.
import { deepStrictEqual, ok } from 'node:assert';

/** @type {string | undefined} */
const dir = process.argv[2];
ok(dir, 'Give an empty folder for the journal.');

const began = performance.now();
const { startTeam } = await import('troupe');
const { default: definition, NAMES } = await import('./team.js');
const team = await startTeam(definition, { dir });
const ms = performance.now() - began;

try {
  const statuses = (await team.agents()).map(({ name, status }) => [name, status]);
  deepStrictEqual(Object.fromEntries(statuses), Object.fromEntries(NAMES.map((name) => [name, 'running'])));
  for (const name of NAMES) deepStrictEqual(await team.ask(name, 'roll.called'), { name, started: true });
  console.log(JSON.stringify({ ms }));
} finally {
  await team.close();
}
