import { type AgentDefinition, type DefinitionAddress, definedAt, messageOf, quote, TroupeError } from '@troupe/core';
import { importAnywhere } from './builds.js';

let typescript: Promise<unknown> | undefined;

/** Imports a user's module. The TypeScript loader costs a thread up to 300 ms, so it waits for a module that needs it. */
export async function importModule(url: string): Promise<Record<string, unknown>> {
  try {
    if (/\.[cm]?tsx?$/.test(new URL(url).pathname)) {
      // Under a package.json without `"type": "module"`, a `.ts` file is loaded as CommonJS.
      typescript ??= Promise.all([import('tsx/esm/api'), import('tsx/cjs/api')]).then((loaders) =>
        loaders.map((loader) => loader.register()),
      );
      await typescript;
    }
    return await importAnywhere(url);
  } catch (error) {
    if (error instanceof TroupeError) throw error;
    throw new TroupeError('IMPORT_FAILED', `Could not import ${url}: ${messageOf(error)}`, { cause: error });
  }
}

/** The definition at an address. Its module is imported if this thread has not run it yet. */
export async function loadDefinition(address: DefinitionAddress): Promise<AgentDefinition> {
  if (definedAt(address).length === 0) await importModule(address.url);
  const [definition] = definedAt(address);
  if (definition) return definition;
  const advice = "Call defineAgent at the module's top level, with that module's own import.meta.";
  throw new TroupeError('IMPORT_FAILED', `${address.url} defines no agent ${quote(address.name)} on import. ${advice}`);
}
