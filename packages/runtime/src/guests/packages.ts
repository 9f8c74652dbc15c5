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

/** The nearest `package.json` above a module that has a name. One without only says how to load a folder's files. */
export function packageJsonOf(url: string): Record<string, unknown> {
  if (!url.startsWith('file:')) return {};
  for (let file = new URL('package.json', url); ; file = new URL('../package.json', file)) {
    const json = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8').trimStart()) : undefined;
    if (json?.name) return json;
    if (new URL('../package.json', file).href === file.href) return {};
  }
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
