// What `invite` does with a URL.
import { randomUUID } from 'node:crypto';
import { conform, definedAt, isName, type ReachRemote, TroupeError } from '@troupe/core';
import * as z from 'zod';
import { remoteShape } from './a2a-agent.js';
import { explain, Fault } from './client/fault.js';
import { Remote } from './client/remote.js';
import defineRemote, { addressFor } from './kind.js';

const inviteSchema = z
  .strictObject({ ...remoteShape, token: z.string().optional() })
  .refine(
    ({ header, token, secret }) => secret || (!header && token === undefined),
    '`header` and `token` need a `secret`, which is the name that the token goes by',
  );

/** A card is public, so it says nothing of the token. A task that nobody has is asked for, which begins no work. */
async function checkWelcome(remote: Remote, signal: AbortSignal): Promise<void> {
  await remote.task(randomUUID(), signal).catch((error) => {
    if (error instanceof Fault && error.status === 401) throw error;
  });
}

export const reachRemote: ReachRemote = async (url, { options, dryRun, findSecret }) => {
  const about = { code: 'INVALID_OPTIONS', subject: 'The call to invite', root: 'remote' } as const;
  const { token: offered, ...spec } = conform(inviteSchema, { ...options, url }, about);
  const known = spec.secret && findSecret(spec.secret);
  const token = known || offered;
  if (spec.secret && !token) {
    const advice = "Set it in the environment, or give it in startTeam's `secrets` or as `remote.token`.";
    throw new TroupeError('INVALID_OPTIONS', `The secret ${spec.secret} is not set. ${advice}`);
  }
  const { signal } = new AbortController();
  const remote = new Remote(spec, () => token as string, signal);
  try {
    const { card } = await remote.connect();
    if (!dryRun) await checkWelcome(remote, signal);
    const address = { url: addressFor(spec), name: isName(card.name) ? card.name : 'remote' };
    return {
      // A thread that finds two definitions at one address takes that for a mistake.
      definition: definedAt(address)[0] ?? defineRemote(address),
      claims: { ...card.profile, release: card.version || undefined },
      token: known ? undefined : offered,
    };
  } catch (error) {
    throw explain(`The agent at ${url}`, error);
  }
};
