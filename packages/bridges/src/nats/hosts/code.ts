// Tells whether two machines have the same code for an agent.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
// Not by name: in a bundle, that clashes with the usual banner before Troupe can say that it must stay external.
import Module from 'node:module';
import { basename, dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { quote } from '@troupe/core';
import {
  type Fingerprint,
  type Landmarks,
  placeInBuild,
  relocate,
  type Sample,
  type Verdict,
} from '@troupe/runtime/for-bridges';
import type { Plugin } from 'esbuild';

export const troupeVersion = (): string => Module.createRequire(import.meta.url)('troupe/package.json').version;

/** An import that is not found, or of something that is not code, must not hide all the others. */
const lenient: Plugin = {
  name: 'lenient',
  setup(bundler) {
    bundler.onResolve({ filter: /^[.#]/ }, async ({ path, kind, resolveDir, importer, pluginData }) => {
      if (pluginData === 'asking') return undefined;
      const { errors } = await bundler.resolve(path, { kind, resolveDir, importer, pluginData: 'asking' });
      return errors.length > 0 ? { path, external: true } : undefined;
    });
    bundler.onLoad({ filter: /./ }, ({ path }) => (/\.[cm]?[jt]sx?$/.test(path) ? undefined : { contents: '' }));
  },
};

/** The module and what it imports, other than packages, by their paths from its folder. */
async function filesOf(file: string): Promise<string[]> {
  const { build } = await import('esbuild');
  const { metafile } = await build({
    entryPoints: [file],
    absWorkingDir: dirname(file),
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
    write: false,
    metafile: true,
    logLevel: 'silent',
    plugins: [lenient],
  });
  return Object.keys(metafile.inputs);
}

/** A checkout with CRLF has the same fingerprint as one without. */
export async function fingerprint(url: string): Promise<Fingerprint> {
  const file = fileURLToPath(url);
  const alone = [basename(file)];
  const hashes: Fingerprint = {};
  // What cannot be parsed is still compared, and its import says what is wrong with it.
  for (const path of placeInBuild(url) ? alone : await filesOf(file).catch(() => alone)) {
    const text = await readFile(resolve(dirname(file), path), 'latin1').catch(() => undefined);
    // The module's own name is left out, so that a build may be copied under any.
    const key = path === basename(file) ? '' : path;
    if (text !== undefined) hashes[key] = createHash('sha256').update(text.replaceAll('\r\n', '\n')).digest('hex');
  }
  return hashes;
}

/** What differs between a module of the hub's and that at `url` here, if anything. */
async function differenceAt(url: string, { address, fingerprint: theirs }: Sample): Promise<string | undefined> {
  const file = fileURLToPath(url);
  if (!placeInBuild(url) !== !placeInBuild(address.url)) {
    return `only one of the two runs a build, and here it is ${file}`;
  }
  const ours = await fingerprint(url);
  const path = ['', ...Object.keys(theirs), ...Object.keys(ours)].find((each) => theirs[each] !== ours[each]);
  if (path === undefined) return undefined;
  return `${path ? resolve(dirname(file), path) : file} ${path in ours ? "differs from the hub's" : 'is missing'}`;
}

/**
 * Finds a module of the hub's on this machine. Code that differs makes the machine unfit. But a guest, or an agent that
 * is spawned from a file outside the project, may be the hub's alone, and then runs elsewhere.
 */
export async function vet(sample: Sample, theirs: Landmarks, ours: Landmarks): Promise<Verdict | { unfit: string }> {
  const { address, agent, origin } = sample;
  const { url } = await relocate(address, theirs, ours);
  const found = existsSync(new URL(url));
  const difference = found ? await differenceAt(url, sample) : `it has no file for the hub's ${address.url}`;
  if (!difference) return { own: url };
  const reason = `The host's code for ${quote(agent)} is not the hub's: ${difference}.`;
  if (origin === 'guest' || (origin === 'spawned' && !found)) return { lacks: reason };
  return { unfit: `${reason} Give both machines the same files.` };
}
