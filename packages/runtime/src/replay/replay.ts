import type { TeamDefinition } from '@troupe/core';
import * as z from 'zod';
import { checkOptions } from '../arguments.js';
import { takeTeam } from '../team-source.js';
import type { ReplayReport } from './report.js';

export interface ReplayOptions {
  dir: string;
  /** Replay only this agent. */
  agent?: string;
  /** Begin at the first state of each agent that was stored from this `seq` on, as after a change that was meant. */
  since?: number;
  /** How long an agent may take over one step. The default is 30 s. */
  timeoutMs?: number;
}

const optionsSchema = z.strictObject({
  dir: z.string().min(1),
  agent: z.string().optional(),
  since: z.int().nonnegative().default(0),
  timeoutMs: z.number().positive().default(30_000),
});

export type CheckedReplayOptions = z.output<typeof optionsSchema>;

/**
 * Gives each agent its recorded events under today's code, and reports the first output that differs. Calls are
 * answered from the journal, which is not changed. **Any other I/O in the agents' code runs again.**
 */
export async function replay(team: TeamDefinition | string, given: ReplayOptions): Promise<ReplayReport> {
  const options = checkOptions(optionsSchema, given, 'replay');
  const { definition, places } = await takeTeam(replay, team, options.dir);
  return (await import('./run.js')).runReplay(definition, places, options);
}
