// The one way to a remote: it keeps to the allowed origins, adds the credential, and bounds what comes back.
import { parseSseStream } from '@a2a-js/sdk';
import { messageOf, TroupeError, type Untyped } from '@troupe/core';
import type { Address } from '../spec.js';
import { Fault, quoted } from './fault.js';

const MIB = 2 ** 20;
const MAX_BODY_BYTES = 8 * MIB;
const MAX_STREAM_BYTES = 64 * MIB;
const MAX_REDIRECTS = 3;
const MAX_RETRY_AFTER_MS = 60_000;

/** With these, no connection was made. */
const NEVER_CONNECTED = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$/;
const UNTRUSTED = /CERT|^ERR_SSL_WRONG_VERSION|^UNABLE_TO_/;

function networkFault(error: Untyped): Fault {
  if (error instanceof Fault) return error;
  if (error?.name === 'TimeoutError') return new Fault('broken', 'did not answer in time.');
  const cause = error?.cause?.errors?.[0] ?? error?.cause ?? error;
  const why = messageOf(cause);
  if (NEVER_CONNECTED.test(cause?.code) || cause?.syscall === 'connect') {
    return new Fault('down', `cannot be reached (${why}). Check its URL, and that it is running.`);
  }
  if (UNTRUSTED.test(cause?.code) || why === 'bad port')
    return new Fault('refused', `cannot be connected to (${why}).`);
  return new Fault('broken', `broke off the connection (${why}).`);
}

async function* bounded({ body }: Response, maxBytes: number, excess: Fault): AsyncGenerator<Uint8Array> {
  let bytes = 0;
  try {
    for await (const chunk of body ?? []) {
      bytes += chunk.length;
      if (bytes > maxBytes) throw excess;
      yield chunk;
    }
  } catch (error) {
    throw networkFault(error);
  }
}

/** Given the chunks themselves, Node 20's `Response` throws outside any promise if it is cancelled as they end. */
const streamed = (chunks: AsyncIterable<Uint8Array>, head?: ResponseInit) =>
  new Response(ReadableStream.from(chunks), head);

/** The SDK prints an event that is not JSON to the terminal as it is, so none may get that far. */
async function* checkedEvents(response: Response): AsyncGenerator<Uint8Array> {
  const excess = new Fault('broken', `streamed more than ${MAX_STREAM_BYTES / MIB} MiB.`);
  for await (const { type, data } of parseSseStream(streamed(bounded(response, MAX_STREAM_BYTES, excess)))) {
    const json = JSON.stringify({ ...JSON.parse(data) });
    yield Buffer.from(`event: ${type === 'error' ? type : 'message'}\ndata: ${json}\n\n`);
  }
}

/** The fault that a status stands for, unless the body may be one of the protocol's errors, which the SDK reads. */
function statusFault({ status, headers }: Response, { secret }: Address): Fault | undefined {
  const said = `answered with HTTP ${status}`;
  if (status === 401 || status === 403) {
    const advice = secret ? `Check the secret ${secret}.` : 'Give the name of its credential as `secret`.';
    return new Fault('refused', `${said}, so it does not accept the caller. ${advice}`, { status });
  }
  // A proxy also says 503 when it has lost the agent in the middle of a request, but it then names no wait.
  if (status === 429 || (status === 503 && headers.has('retry-after'))) {
    const waitMs = Math.min(Number(headers.get('retry-after')) * 1000 || 0, MAX_RETRY_AFTER_MS);
    return new Fault('down', `${said}, so it takes no work for now.`, { waitMs });
  }
  if (status < 300 || (status >= 400 && status <= 500 && headers.get('content-type')?.includes('json'))) return;
  return status >= 500 ? new Fault('broken', `${said}.`) : new Fault('refused', `${said}. Check its URL.`);
}

function credential({ secret, header }: Address, read: (name: string) => string): Record<string, string> {
  if (secret === undefined) return {};
  const value = read(secret).trim();
  // `Headers` would refuse it with an error that quotes it.
  if (/[^ -~]/.test(value)) {
    throw new TroupeError('INVALID_OPTIONS', `The secret ${secret} has characters that no HTTP header can carry.`);
  }
  return header ? { [header]: value } : { authorization: `Bearer ${value}` };
}

async function request(url: URL, init: RequestInit, redirects = 0): Promise<Response> {
  const response = await fetch(url, { ...init, redirect: 'manual' }).catch((error) => {
    throw networkFault(error);
  });
  const { status } = response;
  const location = response.headers.get('location');
  if (status < 300 || status >= 400 || location === null) return response;
  await response.body?.cancel();
  const next = URL.canParse(location, url.href) ? new URL(location, url) : undefined;
  const repeats = init.method !== 'POST' || status === 307 || status === 308;
  const isOwn = next?.origin === url.origin && !next.username && !next.password;
  if (isOwn && repeats && redirects < MAX_REDIRECTS) return request(next, init, redirects + 1);
  const advice = 'If that is where the agent is, give it as `url`.';
  throw new Fault('refused', `redirects to ${quoted(location)}, which is not followed. ${advice}`);
}

export function isAllowed(url: string, address: Address): boolean {
  if (!URL.canParse(url)) return false;
  const { origin, protocol, username, password } = new URL(url);
  const origins = [new URL(address.url).origin, ...(address.allowOrigins ?? [])];
  return /^https?:$/.test(protocol) && !username && !password && origins.includes(origin);
}

/** A `fetch` for the SDK. It throws a `Fault` for all that is wrong below the protocol. */
export function fetchFor(address: Address, readSecret: (name: string) => string): typeof fetch {
  return async (input, init = {}) => {
    const url = new URL(String(input));
    if (!isAllowed(url.href, address)) throw new Fault('refused', `leads to ${quoted(url.origin)}, another origin.`);
    // A kept connection can be closed just as a message goes out on it, and then nobody knows whether that arrived.
    const headers = { ...init.headers, ...credential(address, readSecret), connection: 'close' } as Untyped;
    const response = await request(url, { ...init, headers });
    const fault = statusFault(response, address);
    if (fault) {
      await response.body?.cancel().catch(() => {});
      throw fault;
    }
    const type = response.headers.get('content-type') ?? '';
    const head = { status: response.ok ? 200 : response.status, headers: { 'content-type': type } };
    if (response.ok && type.startsWith('text/event-stream')) return streamed(checkedEvents(response), head);
    const excess = new Fault('huge', `sent a response of more than ${MAX_BODY_BYTES / MIB} MiB.`);
    const chunks: Uint8Array[] = [];
    for await (const chunk of bounded(response, MAX_BODY_BYTES, excess)) chunks.push(chunk);
    return new Response(Buffer.concat(chunks), head);
  };
}
