// How a hub and its hosts find one another. None of it is stored, since start orders carry secrets.
import type { Msg } from '@nats-io/transport-node';
import * as z from 'zod';
import { subjectsOf } from '../names.js';

const id = z.uuid();

/** What a hub says, now and then and whenever a host asks. */
export const callSchema = z.object({ hub: id, term: z.number() });
export type Call = z.output<typeof callSchema>;

/** A host's answer, with the line that it already listens on. */
export const knockSchema = z.object({ line: id });

export function hostSubjects(team: string) {
  const base = `${subjectsOf(team)}.hosts`;
  return {
    ask: `${base}.ask`,
    call: `${base}.call`,
    knock: (hub: string) => `${base}.knock.${hub}`,
    toHub: (line: string) => `${base}.line.${line}.hub`,
    toHost: (line: string) => `${base}.line.${line}.host`,
  };
}

/** Anything else that is published there is passed over. */
export function read<Shape>(schema: z.ZodType<Shape>, message: Msg): Shape | undefined {
  try {
    return schema.parse(message.json());
  } catch {
    return undefined;
  }
}
