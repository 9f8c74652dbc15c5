// Where a module lies among installed packages.
import { existsSync, readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { messageOf, quote, TroupeError } from '@troupe/core';

/** `@acme/agents` for `@acme/agents/analyst`. */
export const packageNameOf = (spec: string): string => (/^(@[^/]+\/)?[^/]*/.exec(spec) as RegExpExecArray)[0];

/** The installed package that a module is in, if its path tells. pnpm's store has such paths too. */
export function packageAround(url: string): string | undefined {
  const [, ...inner] = url.split('/node_modules/');
  return url.startsWith('file:') && inner.length > 0 ? packageNameOf(decodeURI(inner.at(-1) as string)) : undefined;
}

type PackageJson = Record<string, unknown>;

/** By the URL of each `package.json`: what it said when it was first read, which is of the code that Node has kept. */
const firstRead = new Map<string, PackageJson>();

/** The nearest `package.json` above a module that has a name. One without only says how to load a folder's files. */
function readNearest(url: string): { first: PackageJson; now: PackageJson } | undefined {
  if (!url.startsWith('file:')) return undefined;
  for (let file = new URL('package.json', url); ; file = new URL('../package.json', file)) {
    const now = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8').trimStart()) : undefined;
    if (now?.name) {
      const first = firstRead.get(file.href) ?? now;
      firstRead.set(file.href, first);
      return { first, now };
    }
    if (new URL('../package.json', file).href === file.href) return undefined;
  }
}

/** Of the package that a module is in, as this process first met it. */
export const packageJsonOf = (url: string): PackageJson => readNearest(url)?.first ?? {};

/** Call it for a module that has been loaded, so that a later upgrade of its package is noticed. */
export function noteLoaded(url: string): void {
  if (packageAround(url)) readNearest(url);
}

/** The hub would go on with the old code, and a new thread would load the new. */
export function checkNotUpgraded(url: string): void {
  const { first, now } = readNearest(url) ?? {};
  if (!first || !now || first.version === now.version) return;
  const what = `This process has loaded ${quote(now.name)} ${first.version}, and ${now.version} is installed now.`;
  const advice = 'Restart the team, or install the new version under an alias and invite that.';
  throw new TroupeError('IMPORT_FAILED', `${what} ${advice}`);
}

/** The real URL that `import(spec)` would load in the team's module, or else in the working directory. */
export async function resolvePackage(spec: string, entry: string | undefined): Promise<string> {
  const { moduleResolve } = await import('import-meta-resolve');
  let cause: unknown;
  for (const base of [...(entry?.startsWith('file:') ? [entry] : []), pathToFileURL('./').href]) {
    try {
      return moduleResolve(spec, new URL(base), new Set(['node', 'import'])).href;
    } catch (error) {
      cause ??= error;
    }
  }
  const why = messageOf(cause).startsWith(`Cannot find package '${packageNameOf(spec)}'`)
    ? "It is not installed in the team's project. Install it there, or begin a file's path with ./ if you meant one."
    : messageOf(cause);
  throw new TroupeError('IMPORT_FAILED', `Could not find the package ${quote(spec)}. ${why}`, { cause });
}
