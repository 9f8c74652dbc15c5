// How replies and errors go out over HTTP.
import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { brokenOff, compose, type StreamEvent } from './message.js';
import type { FullReply } from './reply.js';
import type { Accepted } from './rules/check.js';

type Failure = NonNullable<FullReply['error']>;

/** `fetch` throws away what it has not yet handed over when its connection ends. */
const BEFORE_DISCONNECT_MS = 25;
const OVERLOADED: Failure = { status: 529, message: 'Overloaded' };

const ERROR_TYPES: Record<number, string> = {
  401: 'authentication_error',
  402: 'billing_error',
  403: 'permission_error',
  404: 'not_found_error',
  409: 'conflict_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  504: 'timeout_error',
  529: 'overloaded_error',
};

function errorBody({ status, type, message = 'An error from the script.' }: Failure): StreamEvent {
  const usual = ERROR_TYPES[status] ?? (status < 500 ? 'invalid_request_error' : 'api_error');
  return { type: 'error', error: { type: type ?? usual, message } };
}

const asStream = (events: readonly StreamEvent[]): string =>
  events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');

export function sendError(response: ServerResponse, failure: Failure): void {
  response.writeHead(failure.status, { 'content-type': 'application/json', ...failure.headers });
  response.end(JSON.stringify({ ...errorBody(failure), request_id: response.getHeader('request-id') }));
}

export async function sendReply(response: ServerResponse, reply: FullReply, accepted: Accepted, signal: AbortSignal) {
  const { delayMs, error, breakOff } = reply;
  const { stream } = accepted.params;
  if (delayMs) await sleep(delayMs, undefined, { signal });
  if (error) return sendError(response, error);
  if (breakOff === 'overloaded' && !stream) return sendError(response, OVERLOADED);
  const { message, events } = compose(reply, accepted);
  const whole = stream ? asStream(events) : JSON.stringify(message);
  response.writeHead(200, { 'content-type': stream ? 'text/event-stream' : 'application/json' });
  if (!breakOff) return void response.end(whole);
  response.write(stream ? asStream(brokenOff(events)) : whole.slice(0, whole.length / 2));
  if (breakOff === 'overloaded') response.end(asStream([errorBody(OVERLOADED)]));
  if (breakOff !== 'disconnect') return;
  await sleep(BEFORE_DISCONNECT_MS, undefined, { signal });
  response.destroy();
}
