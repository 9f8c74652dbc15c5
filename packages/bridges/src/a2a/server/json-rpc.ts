// The SDK's own route for express knows nothing of slow or vanished readers, and prints a stack for each refused stream.
import { once } from 'node:events';
import { A2A_VERSION_HEADER, formatSSEErrorEvent, formatSSEEvent, SSE_HEADERS } from '@a2a-js/sdk';
import { isV1JsonRpcMethod } from '@a2a-js/sdk/compat/v0_3';
import { LegacyJsonRpcTransportHandler } from '@a2a-js/sdk/compat/v0_3/server';
import { A2A_ERROR_CODE, VersionNotSupportedError } from '@a2a-js/sdk/errors';
import { type A2ARequestHandler, JsonRpcTransportHandler, ServerCallContext } from '@a2a-js/sdk/server';
import { quote } from '@troupe/core';
import type { Request, Response } from 'express';
import { amendEvent, amendRequest } from './amendments.js';
import { VERSIONS } from './card.js';

/** Proxies and clients drop a stream that is silent for long. */
const HEARTBEAT_MS = 15_000;
/** How long a client has to take some of an answer. */
const SLOW_MS = 30_000;

interface Envelope {
  error?: unknown;
}

type Fault = { code: number; message: string };

/** With no header the protocol means 0.3, but a method that only 1.0 has leaves no doubt. */
function versionOf(request: Request): string {
  const [major, minor] = request.header(A2A_VERSION_HEADER)?.split('.') ?? [];
  if (major) return `${major}.${minor ?? 0}`;
  return isV1JsonRpcMethod(request.body?.method) ? '1.0' : '0.3';
}

/** Troupe's own refusals have an HTTP status as their code. */
function send(response: Response, envelope: Envelope): void {
  const { code = 0 } = (envelope.error ?? {}) as Partial<Fault>;
  response.status(code > 0 ? code : 200).json(envelope);
}

async function stream(response: Response, envelopes: AsyncIterable<unknown>, over: AbortSignal): Promise<void> {
  const heartbeat = setInterval(() => {
    if (response.headersSent && !response.writableNeedDrain) response.write(':\n\n');
  }, HEARTBEAT_MS);
  try {
    for await (const envelope of envelopes) {
      // Until the first is there, the request can still be refused as a whole.
      if (!response.headersSent) response.writeHead(200, SSE_HEADERS);
      // It rejects when the reader has gone, and the stream then ends by itself.
      if (!response.write(formatSSEEvent(amendEvent(envelope))))
        await once(response, 'drain', { signal: over }).catch(() => {});
    }
    response.end();
  } finally {
    clearInterval(heartbeat);
  }
}

/** Answers one request of either version. `over` is aborted when the client has gone or the server closes. */
export async function answerRpc(
  handler: A2ARequestHandler,
  request: Request,
  response: Response,
  over: AbortSignal,
): Promise<void> {
  const { body = {} } = request;
  const version = versionOf(request);
  const [transport, faultOf] =
    version === '0.3'
      ? [new LegacyJsonRpcTransportHandler(handler), LegacyJsonRpcTransportHandler.mapToLegacyJSONRPCError]
      : [new JsonRpcTransportHandler(handler), JsonRpcTransportHandler.mapToJSONRPCError];
  response.setTimeout(SLOW_MS, () => response.writableLength > 0 && response.destroy());
  try {
    if (!VERSIONS.includes(version)) {
      throw new VersionNotSupportedError(`This server speaks A2A ${VERSIONS.join(' and ')}, not ${quote(version)}.`);
    }
    const answer = await transport.handle(amendRequest(body), new ServerCallContext({ requestedVersion: version }));
    if (Symbol.asyncIterator in answer) return await stream(response, answer, over);
    const { error } = answer as { error?: Fault };
    if (error?.code === A2A_ERROR_CODE.METHOD_NOT_FOUND)
      error.message = `A2A ${version} has no method ${quote(body.method)}.`;
    send(response, answer as Envelope);
  } catch (error) {
    const envelope = { jsonrpc: '2.0', id: body.id ?? null, error: faultOf(error) };
    if (response.headersSent) response.end(formatSSEErrorEvent(envelope));
    else send(response, envelope);
  }
}
