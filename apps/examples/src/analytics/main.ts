// npm run analytics: an analyst joins a running shop from a package, and is then swapped for one served over A2A.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startTeam } from 'troupe';
import { makeProject } from './run/project.js';
import { startProvider } from './run/provider-process.js';
import { play } from './run/story.js';
import { heading, row } from './run/terminal.js';

const interrupt = new AbortController();
for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => interrupt.abort());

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
  process.exitCode = (await play(team, provider, interrupt.signal)) ? 0 : 1;
} catch (error) {
  if (!interrupt.signal.aborted) throw error;
  process.exitCode = 130;
} finally {
  for (const end of endings.reverse()) await end();
}
