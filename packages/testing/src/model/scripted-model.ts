import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { conform, messageOf, TroupeError } from '@troupe/core';
import * as z from 'zod';
import { newId } from './message.js';
import { describeRequest, type ModelRequest } from './request.js';
import { check } from './rules/check.js';
import { playerOf, type Script } from './script.js';
import { sendError, sendResponse } from './wire.js';

export interface ScriptedModelOptions {
  /** A request of more tokens is refused as too long. The default is no limit. */
  contextTokens?: number;
}

/** A stand-in for Anthropic's Messages API, on loopback. `scriptedModel` makes one. */
export interface ScriptedModel {
  /** For the option of that name of `startTeam`, or for the SDK's client. */
  readonly anthropic: { baseURL: string; apiKey: string };
  /** Every request that has passed the checks, in the order they came. */
  readonly requests: readonly ModelRequest[];
  /** For each request that was refused as invalid, the error's message. */
  readonly refused: readonly string[];
  /** Also ends open connections and delays. */
  close(): Promise<void>;
}

const API_KEY = 'scripted-model-key';
const MAX_BODY_BYTES = 32 * 1024 ** 2;
/** Node's default of 511 would drop connections when a large team calls at once. */
const BACKLOG = 4096;
/** The API has no such status, so no client takes it for something that it could mend or try again. */
const SCRIPT_FAILED = 422;

const optionsSchema = z.strictObject({ contextTokens: z.int().positive().optional() });

/** The SDK sends its key as a bearer token. The API also takes it as `x-api-key`. */
const hasKey = ({ headers }: IncomingMessage): boolean =>
  headers.authorization === `Bearer ${API_KEY}` || headers['x-api-key'] === API_KEY;

/** Serves a script to the real SDK, and refuses the requests that the real API would. */
export function scriptedModel(script: Script, options: ScriptedModelOptions = {}): Promise<ScriptedModel> {
  // Were the promise's `anthropic` undefined, a forgotten `await` would send the team to the real API.
  return Object.defineProperty(listen(script, options), 'anthropic', {
    get() {
      throw new TroupeError('INVALID_OPTIONS', 'This is the promise of a model. Write await scriptedModel(…).');
    },
  });
}

async function listen(script: Script, options: ScriptedModelOptions): Promise<ScriptedModel> {
  const about = { code: 'INVALID_OPTIONS', subject: 'The call to scriptedModel', root: 'options' } as const;
  const { contextTokens = Number.POSITIVE_INFINITY } = conform(optionsSchema, options, about);
  const play = playerOf(script);
  const requests: ModelRequest[] = [];
  const refused: string[] = [];

  async function serve(incoming: IncomingMessage, outgoing: ServerResponse, signal: AbortSignal): Promise<void> {
    const refuse = (message: string, status = 400) => {
      refused.push(message);
      sendError(outgoing, { status, message });
    };
    const bytes = await buffer(incoming);
    if (!hasKey(incoming)) return sendError(outgoing, { status: 401, message: 'Invalid API key' });
    if (incoming.method !== 'POST' || incoming.url?.split('?')[0] !== '/v1/messages') {
      return sendError(outgoing, { status: 404, message: 'The scripted model serves only POST /v1/messages.' });
    }
    if (!incoming.headers['anthropic-version']) return refuse('anthropic-version: header is required');
    if (bytes.length > MAX_BODY_BYTES) return refuse('Request exceeds the maximum size', 413);
    let body: unknown;
    try {
      body = JSON.parse(bytes.toString());
    } catch (error) {
      return refuse(`The request body is not valid JSON: ${messageOf(error)}`);
    }
    const verdict = check(body, contextTokens);
    if ('refusal' in verdict) return refuse(verdict.refusal);
    const request = describeRequest(verdict.params, { body, signal });
    requests.push(request);
    const response = await play(request);
    if (!signal.aborted) await sendResponse(outgoing, response, verdict, signal);
  }

  // With no timeout, a client never finds that a connection closed just as it began to use it again.
  const server = createServer({ keepAliveTimeout: 0 }, (incoming, outgoing) => {
    const hangUp = new AbortController();
    outgoing.setHeader('request-id', newId('req'));
    outgoing.on('close', () => outgoing.writableEnded || hangUp.abort());
    serve(incoming, outgoing, hangUp.signal).catch((error) => {
      if (hangUp.signal.aborted || outgoing.headersSent) outgoing.destroy();
      else sendError(outgoing, { status: SCRIPT_FAILED, message: messageOf(error) });
    });
  });
  await once(server.listen({ host: '127.0.0.1', port: 0, backlog: BACKLOG }), 'listening');
  const { port } = server.address() as AddressInfo;
  const closed = new Promise<void>((resolve) => server.on('close', resolve));
  return {
    anthropic: { baseURL: `http://127.0.0.1:${port}`, apiKey: API_KEY },
    requests,
    refused,
    close() {
      server.close();
      server.closeAllConnections();
      return closed;
    },
  };
}
