import { context, propagation, ROOT_CONTEXT, trace } from '@opentelemetry/api';

/** Runs a handler in the span that an instrumentation has made active, or else in the one that its headers name. */
export function inTraceOf<Result>(headers: object, handle: () => Result): Result {
  return trace.getActiveSpan() ? handle() : context.with(propagation.extract(context.active(), headers), handle);
}

/** Servers, ports and timers inherit the span that is active when they are made, though they serve every caller. */
export const outsideAnyTrace = <Result>(run: () => Result): Result => context.with(ROOT_CONTEXT, run);
