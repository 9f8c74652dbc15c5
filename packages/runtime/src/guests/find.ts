import { resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { type AgentDefinition, TroupeError } from '@troupe/core';
import { exportedAgent } from '../exported.js';

/** Makes the definition of the remote agent at a URL. The runtime knows no protocol, so it is given this. */
export type ReachRemote = (url: string) => Promise<AgentDefinition>;

/** Where a team looks for its guests. */
export interface Surroundings {
  /** The URL of the team's module, from which packages are resolved. */
  entry: string | undefined;
  remote: ReachRemote | undefined;
}

export interface Found {
  definition: AgentDefinition;
  /** The package, file or URL, as the meters show it. */
  from: string;
}

/** Turns what was given to `invite` into a definition. This runs the module of a package or a file. */
export async function findGuest(
  spec: string | AgentDefinition,
  agent: string | undefined,
  { entry, remote }: Surroundings,
): Promise<Found> {
  if (typeof spec !== 'string') {
    const { terms, url } = spec;
    return { definition: spec, from: terms?.from ?? (url.startsWith('file:') ? fileURLToPath(url) : url) };
  }
  if (/^https?:/i.test(spec)) {
    if (!remote) throw new TroupeError('INVALID_OPTIONS', 'This team cannot reach remote agents.');
    const definition = await remote(spec);
    return { definition, from: definition.terms?.from ?? spec };
  }
  if (/^[./]/.test(spec)) {
    return { definition: await exportedAgent(pathToFileURL(resolve(spec)).href, agent, spec), from: resolve(spec) };
  }
  const url = (await import('import-meta-resolve')).resolve(spec, entry ?? pathToFileURL('./').href);
  return { definition: await exportedAgent(url, agent, spec), from: spec };
}
