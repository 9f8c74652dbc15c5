import { createHash } from 'node:crypto';
import { conform, nameSchema, quotaSchema } from '@troupe/core';
import * as z from 'zod';

/** The caller that the plain `token` stands for. */
const PLAIN_CALLER = 'a2a';
const EVERY_ADDRESS = /^[0.:]+$/;

const token = z.string().regex(/^[!-~]+$/, 'expected printable ASCII with no spaces, as a header can carry');
const caller = z.strictObject({ token, role: z.string().optional(), quota: quotaSchema.optional() });
const agent = z.string().refine((name) => !/^\.\.?$/.test(name), 'a URL cannot hold this name');

const url = z
  .url({ protocol: /^https?$/ })
  .transform((text) => new URL(text))
  .refine(({ href, origin, pathname }) => href === origin + pathname, 'expected no password, query or fragment')
  .transform(({ href }) => new URL(href.replace(/\/?$/, '/')));

const schema = z
  .strictObject({
    agents: z.array(agent).min(1, 'name at least one agent to serve'),
    token: token.optional(),
    callers: z.record(nameSchema, caller).default({}),
    port: z.int().min(0).max(65_535).default(0),
    host: z.string().min(1).default('127.0.0.1'),
    url: url.optional(),
    timeoutMs: z.number().positive().optional(),
  })
  .transform(({ token, callers: named, ...rest }, context) => {
    const refuse = (option: string, message: string) => context.addIssue({ code: 'custom', path: [option], message });
    const callers = Object.entries(named).map(([name, terms]) => ({ name, ...terms }));
    if (token !== undefined) callers.push({ name: PLAIN_CALLER, token });
    const distinct = (key: 'name' | 'token') => new Set(callers.map((each) => each[key])).size === callers.length;
    if (callers.length === 0)
      refuse('token', 'give a token, or `callers` with one each, since nobody is served without');
    if (!distinct('name')) refuse('callers', `the plain \`token\` has the name "${PLAIN_CALLER}", so choose another`);
    if (!distinct('token')) refuse('callers', 'two callers have the same token, so give each its own');
    if (EVERY_ADDRESS.test(rest.host) && !rest.url) {
      refuse('url', `a card cannot give ${rest.host} as its address, so say where callers reach the server`);
    }
    return { ...rest, callers };
  });

export type Settings = z.output<typeof schema>;

export const settle = (options: unknown): Settings =>
  conform(schema, options ?? {}, { code: 'INVALID_OPTIONS', subject: 'The call to serveA2A', root: 'options' });

const hashOf = (text: string): string => createHash('sha256').update(text).digest('hex');

/** Gives the caller behind an Authorization header. A look-up by hash takes a time that says nothing of the token. */
export function recognizer({ callers }: Settings): (authorization: string | undefined) => string | undefined {
  const names = new Map(callers.map(({ name, token }) => [hashOf(token), name]));
  return (authorization = '') => names.get(hashOf(/^bearer +(\S+)$/i.exec(authorization)?.[1] ?? ''));
}
