// @ts-check
// JavaScript, and with late imports, because loading Troupe is timed and a TypeScript loader must not be.
import { ok } from 'node:assert';

const [each, dir] = process.argv.slice(2);
ok(dir, 'Give the same two arguments that build-trial.js was given.');

const began = performance.now();
const { startTeam } = await import('troupe');
const { default: definition } = await import('./team.js');
const team = await startTeam(definition, { dir });
const openMs = performance.now() - began;

try {
  const { checkHistory } = await import('./history.js');
  await checkHistory(team, Number(each));
  console.log(JSON.stringify({ openMs, answeredMs: performance.now() - began }));
} finally {
  await team.close();
}
