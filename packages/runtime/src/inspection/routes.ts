import { type AgentDefinition, TroupeError } from '@troupe/core';
import * as z from 'zod';
import { LineStream } from '../control/lines.js';
import { type Route, route } from '../control/route.js';
import type { Source } from '../control/source.js';
import { chartOf } from './chart.js';
import { configOf } from './config.js';
import { statelyMessage } from './stately.js';

const name = z.string();

function definitionOf({ hub }: Source, agent: string): AgentDefinition {
  const { definition, reason } = hub.roster.agent(agent);
  if (definition) return definition;
  throw new TroupeError('IMPORT_FAILED', `"${agent}" has no machine to show, since its code is missing. ${reason}`);
}

/** The GET routes that show machines. */
export const INSPECTION_READS: Record<string, Route<Source>> = {
  '/v1/statechart': route({ name }, (source, query) => chartOf(definitionOf(source, query.name))),
  '/v1/statechart/config': route({ name }, (source, query) => configOf(definitionOf(source, query.name))),
  '/v1/inspection': route(
    {},
    ({ hub }) =>
      new LineStream(({ write, signal }) => hub.inspection.inspect((seen) => write(statelyMessage(seen)), signal)),
  ),
  '/v1/watch': route({ name }, ({ hub }, query) => {
    const member = hub.roster.agent(query.name);
    return new LineStream((lines) => hub.inspection.watch(member, lines, lines.signal));
  }),
};
