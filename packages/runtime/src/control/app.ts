import type { HttpBindings } from '@hono/node-server';
import { messageOf, TroupeError } from '@troupe/core';
import { type Context, Hono } from 'hono';
import { bearerAuth } from 'hono/bearer-auth';
import { bodyLimit } from 'hono/body-limit';
import { HTTPException } from 'hono/http-exception';
import type { Lifetime } from '../lifetime.js';
import type { LogTail } from '../log-tail.js';
import { commandOf, teamHandle } from '../team-handle.js';
import { inTraceOf } from '../telemetry/contexts.js';
import { foreignness } from './foreign.js';
import { LineStream } from './lines.js';
import type { People } from './people.js';
import { READS } from './reads.js';
import { refusal, refusalOf, statusOf } from './refusals.js';
import type { Route } from './route.js';
import type { Source } from './source.js';
import { WRITES } from './writes.js';

/** Room in a request for what stands beside the event's data. */
const ENVELOPE_BYTES = 64 * 1024;

type Env = { Bindings: HttpBindings; Variables: { person: string | undefined } };

async function bodyOf({ req }: Context): Promise<unknown> {
  const text = await req.text();
  try {
    return JSON.parse(text || '{}');
  } catch (cause) {
    throw new TroupeError('INVALID_OPTIONS', `The request is not JSON: ${messageOf(cause)}`, { cause });
  }
}

function sourceFor(lifetime: Lifetime, people: People, person: string | undefined, signal: AbortSignal): Source {
  // `lifetime.hub` throws once the team has begun to close. The log needs no hub, and is read to the end.
  return {
    name: lifetime.name,
    running: true,
    get hub() {
      return lifetime.hub;
    },
    people,
    person,
    signal,
    team: teamHandle(lifetime, person),
    standings: () => teamHandle(lifetime).agents(),
    command: commandOf(lifetime, person),
    logTail: lifetime.logTail as LogTail,
    get journal() {
      return lifetime.hub.journal;
    },
    // This throws once the team has begun to close, which ends a page that waits.
    bounds: () => ({ head: lifetime.hub.router.routed, trimmed: lifetime.hub.retention.trimmed }),
  };
}

/** The control API. Names travel in queries and bodies, since a name may hold what a path cannot. */
export function controlApp(lifetime: Lifetime, people: People, hosts: readonly string[]): Hono<Env> {
  const denied = { message: refusal('CONTROL_FAILED', 'Send the token from control.json as a bearer token.') };
  const maxSize = lifetime.hub.limits.eventBytes + ENVELOPE_BYTES;
  const tooLarge = () => {
    throw new TroupeError('LIMIT_EXCEEDED', `The request is larger than limits.eventBytes allows (${maxSize} bytes).`);
  };
  const underWay = new Set<{ person: string | undefined; token: string; over: AbortController }>();
  const endAll = () => {
    for (const { over } of underWay) over.abort();
  };
  lifetime.closed.then(endAll, endAll);

  const serve = (run: Route<Source>, read: (context: Context) => unknown) => async (context: Context<Env>) => {
    const { outgoing } = context.env;
    const token = (context.req.header('authorization') as string).replace(/^\S+\s+/, '');
    const request = { person: context.get('person'), token, over: new AbortController() };
    underWay.add(request);
    outgoing.once('close', () => {
      underWay.delete(request);
      request.over.abort();
    });
    const { signal } = request.over;
    const answer = await run(sourceFor(lifetime, people, request.person, signal), await read(context));
    // A token that has been revoked must not go on reading through an answer that it has open.
    for (const each of underWay) if (each.person && people.holderOf(each.token) === undefined) each.over.abort();
    return answer instanceof LineStream ? answer.respond(signal, () => outgoing.destroy()) : context.json(answer ?? {});
  };

  const app = new Hono<Env>()
    .use(async (context, next) => {
      const fault = foreignness(context.req.header('host'), context.req.header('origin'), hosts);
      if (fault) throw new TroupeError('DENIED', fault);
      await next();
    })
    .use(
      bearerAuth({
        verifyToken(token, context: Context) {
          const holder = people.holderOf(token);
          context.set('person', holder ?? undefined);
          return holder !== undefined;
        },
        noAuthenticationHeader: denied,
        invalidAuthenticationHeader: denied,
        invalidToken: denied,
      }),
    )
    .use((context, next) => inTraceOf(context.req.header(), next))
    .use(bodyLimit({ maxSize, onError: tooLarge }))
    .notFound((context) => context.json(refusal('CONTROL_FAILED', 'The control API has no such route.'), 404))
    .onError((error, context) => {
      if (error instanceof HTTPException) return error.getResponse();
      const body = refusalOf(error);
      return context.json(body, statusOf(body.error.code));
    });
  for (const [path, run] of Object.entries(READS))
    app.get(
      path,
      serve(run, ({ req }) => req.query()),
    );
  for (const [path, run] of Object.entries(WRITES)) app.post(path, serve(run, bodyOf));
  return app;
}
