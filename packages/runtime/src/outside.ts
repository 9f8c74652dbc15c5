// The ways in for the user's own code.
import { checkType, fromErrorData, OUTSIDE, TroupeError, type TroupeEvent, toJson } from '@troupe/core';
import { checkAskOptions, checkReceiver } from './arguments.js';
import type { Hub } from './hub/hub.js';
import { letterOf } from './hub/ledger.js';
import type { Answer } from './protocol.js';

function jsonOf({ limits, ledger }: Hub, type: string, data: unknown): string {
  checkType(type);
  if (ledger.backlogBytes > limits.backlogBytes) {
    const limit = `limits.backlogBytes (${limits.backlogBytes} bytes)`;
    const advice = 'Await some of the earlier calls before making more.';
    throw new TroupeError('LIMIT_EXCEEDED', `"${type}" is refused: more than ${limit} wait for a commit. ${advice}`);
  }
  return toJson(data, limits, `The event "${type}"`);
}

/** Publishes an event, or sends it if there is a `to`. */
export async function post(hub: Hub, to: string | undefined, type: string, data: unknown): Promise<TroupeEvent> {
  const { body } = hub.post.admit({ type, json: jsonOf(hub, type, data), source: OUTSIDE, to });
  await hub.ledger.settled();
  return letterOf(body).event;
}

export async function ask(hub: Hub, to: string, type: string, data: unknown, options: unknown): Promise<unknown> {
  checkReceiver(to);
  const { timeoutMs, signal } = checkAskOptions(options);
  const message = { type, json: jsonOf(hub, type, data), source: OUTSIDE, to };
  const aborted = () => new TroupeError('ABORTED', `The ask of "${to}" was aborted.`, { cause: signal?.reason });
  if (signal?.aborted) throw aborted();
  let abort = () => {};
  const answer = await new Promise<Answer>((resolve) => {
    const { replyTo } = hub.post.ask(message, { timeoutMs, blocks: false }, resolve);
    abort = () => hub.asks.fail(replyTo, aborted());
    signal?.addEventListener('abort', abort);
  });
  signal?.removeEventListener('abort', abort);
  if ('error' in answer) {
    // The dead letter or change of status behind the failure should be there for the caller to find.
    await hub.ledger.settled().catch(() => {});
    throw fromErrorData(answer.error);
  }
  await hub.ledger.settled();
  return JSON.parse(answer.json);
}
