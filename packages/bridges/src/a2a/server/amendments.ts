// Where the SDK departs from what the protocol says, or from what its clients count on.
import type { Untyped } from '@troupe/core';

/** JSON-RPC lets a request have no `params`. And 0.3's own servers wait for a task unless `blocking` is `false`. */
export function amendRequest(body: Untyped): Untyped {
  if (body.method === 'ListTasks') return { params: {}, ...body };
  const configuration = body.method === 'message/send' && body.params?.configuration;
  if (!configuration) return body;
  const blocking = configuration.blocking ?? true;
  return { ...body, params: { ...body.params, configuration: { ...configuration, blocking } } };
}

/** 0.3 marks the last event of a stream, and the SDK leaves out a question. Here any change of status is the last. */
export function amendEvent(envelope: Untyped): Untyped {
  const { result } = envelope;
  return result?.kind === 'status-update' ? { ...envelope, result: { ...result, final: true } } : envelope;
}
