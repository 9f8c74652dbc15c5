import type { IncomingMessage } from 'node:http';
import { type Limits, messageOf, TroupeError } from '@troupe/core';

/** Room in a request for what stands beside the event's data. */
const ENVELOPE_BYTES = 64 * 1024;

/** A parser ahead of a mounted handler, such as `express.json()`, empties the stream and leaves a `body`. */
const wasRead = (incoming: IncomingMessage) => incoming.readableDidRead || incoming.readableEnded;

function textLeftIn({ body, readableDidRead }: IncomingMessage & { body?: unknown }): string {
  if (body !== undefined) return typeof body === 'string' || Buffer.isBuffer(body) ? `${body}` : JSON.stringify(body);
  if (!readableDidRead) return '';
  const advice = 'Mount the handler ahead of it.';
  throw new TroupeError('SERVE_FAILED', `Something has read the request's body, and left no request.body. ${advice}`);
}

/** Resolves with nothing if it is larger than `maxBytes`. The connection stays open, so that a refusal can be sent. */
export async function readBody(incoming: IncomingMessage, maxBytes: number): Promise<Buffer | undefined> {
  if (Number(incoming.headers['content-length']) > maxBytes) return undefined;
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of incoming.iterator({ destroyOnReturn: false })) {
    bytes += chunk.length;
    if (bytes > maxBytes) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** A request's JSON. */
export async function bodyOf(incoming: IncomingMessage, { eventBytes }: Limits): Promise<unknown> {
  const maxBytes = eventBytes + ENVELOPE_BYTES;
  const body = wasRead(incoming) ? Buffer.from(textLeftIn(incoming)) : await readBody(incoming, maxBytes);
  if (!body || body.length > maxBytes) {
    throw new TroupeError('LIMIT_EXCEEDED', `The request is larger than limits.eventBytes allows (${maxBytes} bytes).`);
  }
  try {
    return JSON.parse(new TextDecoder().decode(body) || '{}');
  } catch (cause) {
    throw new TroupeError('INVALID_OPTIONS', `The request is not JSON: ${messageOf(cause)}`, { cause });
  }
}
