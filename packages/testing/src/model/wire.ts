// How responses and errors go out over HTTP.
import type { ServerResponse } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { brokenOff, compose, type StreamEvent } from './message.js';
import type { FullResponse } from './response.js';
import type { Accepted } from './rules/check.js';

type Failure = NonNullable<FullResponse['error']>;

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

export function sendError(outgoing: ServerResponse, failure: Failure): void {
  outgoing.writeHead(failure.status, { 'content-type': 'application/json', ...failure.headers });
  outgoing.end(JSON.stringify({ ...errorBody(failure), request_id: outgoing.getHeader('request-id') }));
}

export async function sendResponse(
  outgoing: ServerResponse,
  response: FullResponse,
  accepted: Accepted,
  signal: AbortSignal,
) {
  const { delayMs, error, breakOff } = response;
  const { stream } = accepted.params;
  if (delayMs) await sleep(delayMs, undefined, { signal });
  if (error) return sendError(outgoing, error);
  if (breakOff === 'overloaded' && !stream) return sendError(outgoing, OVERLOADED);
  const { message, events } = compose(response, accepted);
  const whole = stream ? asStream(events) : JSON.stringify(message);
  outgoing.writeHead(200, { 'content-type': stream ? 'text/event-stream' : 'application/json' });
  if (!breakOff) return void outgoing.end(whole);
  outgoing.write(stream ? asStream(brokenOff(events)) : whole.slice(0, whole.length / 2));
  if (breakOff === 'overloaded') outgoing.end(asStream([errorBody(OVERLOADED)]));
  if (breakOff !== 'disconnect') return;
  await sleep(BEFORE_DISCONNECT_MS, undefined, { signal });
  outgoing.destroy();
}
