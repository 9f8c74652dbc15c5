// npm run analytics: an analyst joins a running shop from a package, and is then swapped for one served over A2A.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startTeam } from 'troupe';
import { catchSignals, stop } from '../program/command-line.js';
import { makeProject } from './run/project.js';
import { startProvider } from './run/provider-process.js';
import { play } from './run/story.js';
import { heading, row } from './run/terminal.js';

catchSignals();
const scratch = await mkdtemp(join(tmpdir(), 'troupe-analytics-'));
const endings: (() => Promise<unknown>)[] = [() => rm(scratch, { recursive: true, force: true })];
try {
  heading('1. Two analysts are on offer');
  const { shop, tarball } = await makeProject(join(scratch, 'shop'));
  row('a package', `npm has packed ${tarball}, and installed it in the shop's project`);
  const provider = await startProvider(scratch);
  endings.push(provider.stop);
  row('a provider', `a second process serves one at ${provider.url}`);
  const team = await startTeam(shop, { log: { level: 'warn' } });
  endings.push(() => team.close());
  if (!(await play(team, provider, stop.signal))) process.exitCode ||= 1;
} catch (error) {
  if (!stop.signal.aborted) throw error;
} finally {
  for (const end of endings.reverse()) await end();
}
