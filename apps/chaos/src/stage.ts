import { cp, mkdtemp, readdir, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const ROOT = fileURLToPath(new URL('../../..', import.meta.url));
const FOR_NODE = { format: 'esm', platform: 'node', target: 'node20.19' } as const;

/** A bug to put into the copy of the built package. */
export interface Plant {
  about: string;
  find: string;
  put: string;
}

async function plantIn(dist: string, { about, find, put }: Plant): Promise<void> {
  const files = (await readdir(dist)).filter((name) => name.endsWith('.js')).map((name) => join(dist, name));
  let places = 0;
  for (const file of files) {
    const parts = (await readFile(file, 'utf8')).split(find);
    places += parts.length - 1;
    if (parts.length > 1) await writeFile(file, parts.join(put));
  }
  if (places === 1) return;
  throw new Error(`Cannot plant "${about}": the build has \`${find}\` ${places} times, not once. Update the plant.`);
}

/** The SDK is hundreds of files, and to read them is the largest part of starting the team a thousand times. */
async function inlineSdk(dist: string): Promise<void> {
  const entryPoints = (await readdir(dist)).filter((name) => name.startsWith('model-')).map((name) => join(dist, name));
  const external = (await readdir(dist)).map((name) => join(dist, name)).filter((file) => !entryPoints.includes(file));
  await build({ ...FOR_NODE, entryPoints, external, outdir: dist, bundle: true, minify: true, allowOverwrite: true });
}

/**
 * Copies the built package into a temporary folder, so that a new build does not change a run, and compiles the
 * modules of the folder `team` into it, so that no thread loads a compiler. There `troupe` is the copy, by self-reference.
 */
export async function stage(team: URL, plant?: Plant): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), 'troupe-chaos-'));
  try {
    for (const name of ['package.json', 'dist']) {
      await cp(join(ROOT, name), join(folder, name), { recursive: true, filter: (path) => !path.endsWith('.d.ts') });
    }
    await symlink(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
    if (plant) await plantIn(join(folder, 'dist'), plant);
    await inlineSdk(join(folder, 'dist'));
    const sources = fileURLToPath(team);
    const entryPoints = (await readdir(sources)).map((name) => join(sources, name));
    await build({ ...FOR_NODE, entryPoints, outdir: folder });
    return folder;
  } catch (error) {
    await unstage(folder);
    throw error;
  }
}

export const unstage = (folder: string): Promise<void> => rm(folder, { recursive: true, force: true });
