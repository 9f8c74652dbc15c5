import { AGENT_CARD_PATH } from '@a2a-js/sdk';
import { agentCardHandler } from '@a2a-js/sdk/server/express';
import { type ErrandDesk, quote } from '@troupe/core';
import { foreignness } from '@troupe/runtime/for-bridges';
import express, { type ErrorRequestHandler, type Express, type RequestHandler, type Response } from 'express';
import { cardOf } from './card.js';
import { answerRpc } from './json-rpc.js';
import { FAULT, refusalOf } from './refusals.js';
import { FROM, Requests } from './requests.js';
import { recognizer, type Settings } from './settings.js';

/** Room in a request for what stands beside the text. */
const ENVELOPE_BYTES = 64 * 1024;
const MAX_REQUESTS = 200;

interface Parts {
  desk: ErrandDesk;
  settings: Settings;
  urlOf(agent: string): string;
  /** Aborted when the server begins to close. */
  closing: AbortSignal;
}

/** For a request that has not been read as JSON-RPC. */
function refuse(response: Response, code: number, message: string): void {
  response.status(code).json({ error: { code, message } });
}

/** Lets in only callers, each with a bounded number of requests, before any of a body is read. */
function callersOnly(settings: Settings): RequestHandler {
  const callerOf = recognizer(settings);
  const underWay = new Map<string, number>();
  const count = (caller: string, change: number) => underWay.set(caller, (underWay.get(caller) ?? 0) + change);
  return (request, response, next) => {
    const caller = callerOf(request.headers.authorization);
    if (caller === undefined) {
      response.set('WWW-Authenticate', 'Bearer');
      return refuse(response, 401, 'Unauthorized: send your token as "Authorization: Bearer TOKEN".');
    }
    if (underWay.get(caller) === MAX_REQUESTS) {
      return refuse(response, 429, `"${caller}" has ${MAX_REQUESTS} requests open, which is the most. Let one end.`);
    }
    count(caller, 1);
    response.once('close', () => count(caller, -1));
    response.locals.caller = caller;
    next();
  };
}

function onError({ log }: ErrandDesk, limit: number): ErrorRequestHandler {
  return (error, _request, response, _next) => {
    if (response.headersSent) response.destroy();
    else if (error.type === 'entity.too.large') {
      refuse(response, 413, `The request is larger than ${limit} bytes. Send less, or a reference to the content.`);
    } else if (error.type === 'entity.parse.failed') {
      response.json({ jsonrpc: '2.0', id: null, error: { code: -32700, message: 'The request is not JSON.' } });
    } else if (error.status < 500) refuse(response, error.status, `The request cannot be read: ${error.message}.`);
    else {
      log.error({ err: error }, 'An A2A request failed.');
      refuse(response, 500, FAULT);
    }
  };
}

/** What is served under one agent's URL. */
function agentRoutes({ desk, settings, urlOf, closing }: Parts, agent: string, guards: RequestHandler[]) {
  const card = async () => cardOf(agent, desk.manifestOf(agent), urlOf(agent));
  const ifThere: RequestHandler = (_request, response, next) =>
    card().then(
      () => next(),
      (error) => refuse(response, 503, refusalOf(error, agent, desk.log).message),
    );
  const rpc: RequestHandler = async (request, response) => {
    const over = new AbortController();
    const end = () => over.abort();
    closing.addEventListener('abort', end);
    response.once('close', () => {
      closing.removeEventListener('abort', end);
      end();
      // The connection would otherwise be kept for a next request, and hold up the close.
      if (closing.aborted) request.socket.end();
    });
    const scope = { caller: response.locals.caller, from: FROM, agent };
    const requests = new Requests({ desk, scope, url: urlOf(agent), timeoutMs: settings.timeoutMs, over: over.signal });
    await answerRpc(requests, request, response, over.signal);
  };
  // An agent can be replaced while it is served, so a cached card must be checked.
  const cards = agentCardHandler({ agentCardProvider: card, cache: { maxAge: 0 }, legacyCompat: { enabled: true } });
  return express
    .Router()
    .use(`/${AGENT_CARD_PATH}`, ifThere, cards)
    .post('/', ...guards, rpc);
}

export function a2aApp(parts: Parts): Express {
  const { desk, settings } = parts;
  const { agents, host, url } = settings;
  const limit = desk.eventBytes + ENVELOPE_BYTES;
  const guards = [callersOnly(settings), express.json({ limit, type: () => true })];
  const routes = new Map(agents.map((agent) => [agent, agentRoutes(parts, agent, guards)]));
  const hosts = [host, ...(url ? [url.hostname] : [])];
  return express()
    .disable('x-powered-by')
    .disable('etag')
    .use((request, response, next) => {
      const fault = foreignness(request.headers.host, request.headers.origin, hosts);
      if (fault) return refuse(response, 403, fault);
      // A proxy may pass on the public URL's path, or take it off.
      if (url && request.url.startsWith(`${url.pathname}agents/`))
        request.url = request.url.slice(url.pathname.length - 1);
      // A client that is given only the server's address looks here.
      if (routes.size === 1 && request.path === `/${AGENT_CARD_PATH}`) {
        request.url = `/agents/${encodeURIComponent(agents[0] as string)}${request.url}`;
      }
      next();
    })
    .use('/agents/:agent', (request, response, next) =>
      (routes.get(request.params.agent) ?? (() => next()))(request, response, next),
    )
    .use(({ method, path }: express.Request, response: Response) => {
      const advice = `An agent takes POST at its URL, which ends in a slash, and has its card at ${AGENT_CARD_PATH} under that.`;
      refuse(response, 404, `There is no ${method} ${quote(path)} here. ${advice}`);
    })
    .use(onError(desk, limit));
}
