import type { IncomingMessage } from 'node:http';
import { type Limits, messageOf, TroupeError } from '@troupe/core';
import type { Context } from 'hono';
import { bodyLimit } from 'hono/body-limit';

/** Room in a request for what stands beside the event's data. */
const ENVELOPE_BYTES = 64 * 1024;

/** A parser ahead of a mounted handler, such as `express.json()`, empties the stream and leaves a `body`. */
const wasRead = (incoming: IncomingMessage) => incoming.readableDidRead || incoming.readableEnded;

function textLeftIn({ body, readableDidRead }: IncomingMessage & { body?: unknown }): string {
  if (body !== undefined) return typeof body === 'string' || Buffer.isBuffer(body) ? `${body}` : JSON.stringify(body);
  if (!readableDidRead) return '';
  const advice = 'Mount the handler ahead of it.';
  throw new TroupeError('CONTROL_FAILED', `Something has read the request's body, and left no request.body. ${advice}`);
}

async function textOf(context: Context, maxSize: number): Promise<string> {
  const tooLarge = () => {
    throw new TroupeError('LIMIT_EXCEEDED', `The request is larger than limits.eventBytes allows (${maxSize} bytes).`);
  };
  if (wasRead(context.env.incoming)) {
    const text = textLeftIn(context.env.incoming);
    return Buffer.byteLength(text) > maxSize ? tooLarge() : text;
  }
  await bodyLimit({ maxSize, onError: tooLarge })(context, async () => {});
  return context.req.text();
}

/** A request's JSON. */
export async function bodyOf(context: Context, { eventBytes }: Limits): Promise<unknown> {
  const text = await textOf(context, eventBytes + ENVELOPE_BYTES);
  try {
    return JSON.parse(text || '{}');
  } catch (cause) {
    throw new TroupeError('INVALID_OPTIONS', `The request is not JSON: ${messageOf(cause)}`, { cause });
  }
}
