import { conform, type ErrorCode, messageOf, TroupeError } from '@troupe/core';
import { type Context, Hono } from 'hono';
import { bearerAuth } from 'hono/bearer-auth';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import * as z from 'zod';
import { describeTree } from '../hub/views.js';
import type { Lifetime } from '../lifetime.js';
import type { Team } from '../team.js';

const STATUS: Partial<Record<ErrorCode, ContentfulStatusCode>> = {
  INVALID_EVENT: 400,
  INVALID_OPTIONS: 400,
  UNKNOWN_AGENT: 404,
  LIMIT_EXCEEDED: 413,
  JOURNAL_FAILED: 500,
  JOURNAL_FULL: 507,
  JOURNAL_UNWRITABLE: 507,
  TEAM_CLOSED: 503,
  ASK_TIMEOUT: 504,
};

/** Room in a request for what stands beside the event's data. */
const ENVELOPE_BYTES = 64 * 1024;

const event = { type: z.string(), data: z.unknown().optional() };
const publishBody = z.strictObject({ ...event, idempotencyKey: z.string().optional() });
const askBody = z.strictObject({ ...event, to: z.string(), timeoutMs: z.number().positive().optional() });
const killBody = z.strictObject({ name: z.string() });
const closeBody = z.strictObject({ drainMs: z.number().nonnegative().optional() });

const refusal = (code: ErrorCode, message: string) => ({ error: { code, message } });

async function bodyOf<Schema extends z.ZodType>({ req }: Context, schema: Schema): Promise<z.output<Schema>> {
  const text = await req.text();
  let body: unknown;
  try {
    body = JSON.parse(text || '{}');
  } catch (cause) {
    throw new TroupeError('INVALID_OPTIONS', `The request is not JSON: ${messageOf(cause)}`, { cause });
  }
  return conform(schema, body, { code: 'INVALID_OPTIONS', subject: 'The request', root: 'body' });
}

/** The control API. Names travel in bodies, since a name may hold what a path cannot. */
export function controlRoutes(lifetime: Lifetime, team: Team, token: string): Hono {
  const denied = { message: refusal('CONTROL_FAILED', 'Send the token from control.json as a bearer token.') };
  const maxSize = lifetime.hub.limits.eventBytes + ENVELOPE_BYTES;
  const tooLarge = () => {
    throw new TroupeError('LIMIT_EXCEEDED', `The request is larger than limits.eventBytes allows (${maxSize} bytes).`);
  };
  return new Hono()
    .use(
      bearerAuth({ token, noAuthenticationHeader: denied, invalidAuthenticationHeader: denied, invalidToken: denied }),
    )
    .use(bodyLimit({ maxSize, onError: tooLarge }))
    .get('/v1/agents', async (context) => context.json(await team.agents()))
    .get('/v1/tree', (context) => context.json<object>(describeTree(lifetime.hub, lifetime.hub.roster.root)))
    .post('/v1/publish', async (context) => {
      const { type, data, idempotencyKey } = await bodyOf(context, publishBody);
      return context.json<object>(await team.publish(type, data, { idempotencyKey }));
    })
    .post('/v1/ask', async (context) => {
      const { to, type, data, timeoutMs } = await bodyOf(context, askBody);
      return context.json({ data: await team.ask(to, type, data, { timeoutMs, signal: context.req.raw.signal }) });
    })
    .post('/v1/kill', async (context) => {
      await team.kill((await bodyOf(context, killBody)).name);
      return context.json({});
    })
    .post('/v1/close', async (context) => {
      await team.close(await bodyOf(context, closeBody));
      return context.json({}, 200, { connection: 'close' });
    })
    .notFound((context) => context.json(refusal('CONTROL_FAILED', 'The control API has no such route.'), 404))
    .onError((error, context) => {
      if (error instanceof HTTPException) return error.getResponse();
      if (error instanceof TroupeError)
        return context.json(refusal(error.code, error.message), STATUS[error.code] ?? 409);
      return context.json(refusal('CONTROL_FAILED', messageOf(error)), 500);
    });
}
