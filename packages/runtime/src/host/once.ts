import { fromErrorData, quote, type Self, TroupeError, toErrorData, type Untyped } from '@troupe/core';
import type { Answer, Outcome } from '../protocol.js';
import { decodeResult, encodeResult } from './saved-state.js';
import type { Scope } from './scope.js';
import type { Tenant } from './tenant.js';

function unwrap(answer: Answer): Untyped {
  if ('error' in answer) throw fromErrorData(answer.error);
  return decodeResult(answer.json);
}

/** Runs `work` unless the journal has its result, and resolves only when the journal has. */
export async function once(tenant: Tenant, scope: Scope | undefined, given: string, work: Parameters<Self['once']>[1]) {
  if (typeof given !== 'string' || typeof work !== 'function') {
    throw new TroupeError('INVALID_OPTIONS', `self.once takes a name and a function, but got ${quote(given)} first.`);
  }
  const name = tenant.redactor?.text(given) ?? given;
  if (scope?.status === 'cancelled' || tenant.ended) throw tenant.calls.aborted();
  const key = scope?.keyFor(`once:${name}`);
  if (!scope || !key) {
    const advice = 'Await it in a handler, or in a promise that the statechart invokes.';
    throw new TroupeError('INVALID_OPTIONS', `"${tenant.name}" called once(${quote(name)}) outside a step. ${advice}`);
  }
  const first = await tenant.calls.make({ kind: 'once', name, retryOf: scope.retryOf }, key);
  if (!('begin' in first)) return unwrap(first);

  const outcome = { kind: 'outcome', agent: tenant.name, idempotencyKey: first.begin } as const;
  const record = (ending: Pick<Outcome, 'answer' | 'final'>) => tenant.calls.report({ ...outcome, ...ending }, key);
  let result: unknown;
  try {
    result = await work(first.begin, { attempt: first.attempt });
  } catch (error) {
    // If the step tries again, that is the same call, with the same key.
    scope.giveBack(`once:${name}`, key);
    await record({ answer: { error: toErrorData(error) }, final: false });
    throw error;
  }
  let answer: Answer;
  try {
    const json = encodeResult(result, name, tenant.limits.eventBytes);
    // The hub would do this too, but the step must get now what it would get from the journal.
    answer = { json: tenant.redactor?.json(json) ?? json };
  } catch (error) {
    // The work is done and must not be done again, so it is this error that is recorded.
    answer = { error: toErrorData(error) };
  }
  // The work of an earlier start may have finished first, and then that result is the one that is recorded.
  return unwrap((await record({ answer, final: true })) as Answer);
}
