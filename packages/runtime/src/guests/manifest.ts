import {
  type AgentDefinition,
  deriveManifest,
  isAgentDefinition,
  type Manifest,
  quote,
  TroupeError,
  type Untyped,
} from '@troupe/core';
import { packageAround, packageJsonOf } from './packages.js';

const textOf = (value: unknown) => (typeof value === 'string' && value !== '' ? value : undefined);

/** What a definition says of itself, as JSON: what it is for, the events that it takes and publishes, and what it asks for. */
export function manifestOf(definition: AgentDefinition<Untyped, Untyped>): Manifest {
  if (!isAgentDefinition(definition)) {
    const message = `manifestOf takes what defineAgent returns, but got ${quote(definition)}.`;
    throw new TroupeError('INVALID_DEFINITION', message);
  }
  const manifest = deriveManifest(definition);
  const { version, description } = packageJsonOf(definition.url);
  manifest.version ??= textOf(version);
  // The description of a project is not that of each agent in it.
  if (packageAround(definition.url)) manifest.description ??= textOf(description);
  return JSON.parse(JSON.stringify(manifest));
}
