// What `troupe build` and the runtime agree on. A build holds many modules, and each keeps an address of its own: the
// built file's URL, with the module's path in the fragment.
import { open } from 'node:fs/promises';
import { isHostThread } from './host-thread.js';

/** How a build begins. */
export const BUILD_HEADER = '// Written by troupe build.';
/** What stands between a build's URL and a module's path. */
export const MODULE_MARK = '#source=';
/** The name under which a build exports its `Contents`. */
export const CONTENTS = 'troupeBuild';

/** The paths are URL-encoded, and start from the folder that held all the modules. */
export interface Contents {
  /** The path of the team's own module. */
  entry: string;
  /** The modules that may define agents. One that runs only when it is asked for has the function that asks. */
  modules: Record<string, (() => Promise<unknown>) | null>;
}

/** The build that holds the module at this URL, and the module's path, if it is in one. */
export function placeInBuild(url: string): { build: string; path: string } | undefined {
  const [build = '', path] = url.split(MODULE_MARK);
  return path === undefined ? undefined : { build, path };
}

export const contentsOf = (exported: Record<string, unknown>) => exported[CONTENTS] as Contents | undefined;

export async function isBuild(file: string): Promise<boolean> {
  const handle = await open(file);
  const { buffer } = await handle.read({ buffer: Buffer.alloc(BUILD_HEADER.length) }).finally(() => handle.close());
  return buffer.toString() === BUILD_HEADER;
}

/** As `import`, for a URL that may be that of a module in a build. */
export async function importAnywhere(url: string): Promise<Record<string, unknown>> {
  const place = placeInBuild(url);
  if (!place) return import(url);
  // The thread is Troupe's own, so its stack traces can name the sources whatever flags the process has.
  if (isHostThread()) process.setSourceMapsEnabled(true);
  const exported = await import(place.build);
  await contentsOf(exported)?.modules[place.path]?.();
  return exported;
}
