import {
  checkAgentDefinition,
  isPattern,
  PATTERN_RULE,
  quote,
  spawnOptionsSchema,
  TroupeError,
  toJson,
  type Untyped,
} from '@troupe/core';
import { z } from 'zod';
import { checkOptions, checkReceiver } from './arguments.js';
import type { Hub } from './hub/hub.js';
import { untilIdle } from './hub/idle.js';
import { describeAgent } from './hub/views.js';
import type { Lifetime } from './lifetime.js';
import { ask, post } from './outside.js';
import type { Team } from './team.js';

const idleOptions = z.strictObject({ timeoutMs: z.number().nonnegative().default(60_000) });
const closeOptions = z.strictObject({ drainMs: z.number().nonnegative().optional() });
const restartOptions = z.strictObject({ fresh: z.boolean().default(false) });

/** What users hold. It checks their arguments and passes them to the hub. Its functions work when destructured. */
export function teamHandle(lifetime: Lifetime): Team {
  /** Resolves once what the operation did is committed. */
  const operate = async (operation: (hub: Hub) => Promise<unknown>): Promise<void> => {
    const { hub } = lifetime;
    await operation(hub);
    await hub.ledger.settled();
  };
  return {
    name: lifetime.name,
    closed: lifetime.closed,
    publish: async (type, ...[data]: unknown[]): Promise<Untyped> => post(lifetime.hub, undefined, type, data),
    async send(to, type, ...[data]: unknown[]): Promise<Untyped> {
      checkReceiver(to);
      return post(lifetime.hub, to, type, data);
    },
    ask: async (to, type, ...[data, options]: unknown[]): Promise<Untyped> =>
      ask(lifetime.hub, to, type, data, options),
    subscribe(pattern, listener: Untyped) {
      if (!isPattern(pattern)) {
        throw new TroupeError('INVALID_OPTIONS', `Cannot subscribe to ${quote(pattern)}: ${PATTERN_RULE}.`);
      }
      if (typeof listener !== 'function') {
        throw new TroupeError('INVALID_OPTIONS', `subscribe takes a function second, but got ${quote(listener)}.`);
      }
      return lifetime.hub.subscribers.add(pattern, listener);
    },
    async spawn(definition, given) {
      checkAgentDefinition(definition);
      const { input, ...options } = checkOptions(spawnOptionsSchema, given, 'spawn');
      const subject = `The spawn of "${definition.name}"`;
      const inputJson = input === undefined ? undefined : toJson(input, lifetime.hub.limits, subject, 'input');
      const departure = options.name !== undefined && lifetime.hub.membership.departureOf(options.name);
      if (departure) await departure;
      const { spawns } = lifetime.hub;
      const member = spawns.begin({ definition, options, inputJson });
      await spawns.started(member);
      return { name: member.name };
    },
    kill: (name) => operate(({ operations }) => operations.kill(name)),
    pause: (name) => operate(({ operations }) => operations.pause(name)),
    resume: (name) => operate(({ operations }) => operations.resume(name)),
    stop: (name) => operate(({ stops, roster }) => stops.stop(roster.node(name), 'stopped')),
    restart: (name, options) =>
      operate(({ operations }) => operations.restart(name, checkOptions(restartOptions, options, 'restart').fresh)),
    remove: (name) => operate(({ membership, roster }) => membership.leave(roster.agent(name), 'it was removed')),
    async agents() {
      const { hub } = lifetime;
      return [...hub.roster.members.values()].map((member) => describeAgent(hub, member));
    },
    idle: async (options) => untilIdle(lifetime.hub, checkOptions(idleOptions, options, 'idle').timeoutMs),
    close: async (options) => lifetime.close(checkOptions(closeOptions, options, 'close').drainMs),
  };
}
