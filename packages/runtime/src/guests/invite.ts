import { type AgentDefinition, OUTSIDE, quotaSchema, spawnOptionsSchema, toJson } from '@troupe/core';
import * as z from 'zod';
import { checkOptions } from '../arguments.js';
import type { Lifetime } from '../lifetime.js';
import { findGuest } from './find.js';

const optionsSchema = spawnOptionsSchema.extend({ agent: z.string().optional(), quota: quotaSchema.optional() });

export async function invite(lifetime: Lifetime, spec: string | AgentDefinition, given: unknown, by: string) {
  const { agent, quota, input, ...options } = checkOptions(optionsSchema, given, 'invite');
  const { definition, from } = await findGuest(spec, agent, lifetime.surroundings);
  const { spawns, roles, limits } = lifetime.hub;
  const inputJson = input === undefined ? undefined : toJson(input, limits, 'The invitation', 'input');
  const role = roles.forSpawn({ name: OUTSIDE }, options.role, options.under);
  const terms = { kind: 'guest', from, quota } as const;
  const member = spawns.begin({ definition, options: { ...options, role }, inputJson, terms, by });
  await spawns.started(member);
  return { name: member.name, from };
}
