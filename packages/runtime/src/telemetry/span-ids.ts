// A span's place in its trace, as the text that an event's trail carries.
import { type Context, createTraceState, ROOT_CONTEXT, type SpanContext, trace } from '@opentelemetry/api';

export function idOf({ traceId, spanId, traceFlags, traceState }: SpanContext): string {
  const traceparent = `00-${traceId}-${spanId}-${traceFlags.toString(16).padStart(2, '0')}`;
  const state = traceState?.serialize();
  return state ? `${traceparent} ${state}` : traceparent;
}

const TRACEPARENT_CHARS = 55;

export function headersOf(id: string): Record<string, string> {
  const [traceparent, tracestate] = [id.slice(0, TRACEPARENT_CHARS), id.slice(TRACEPARENT_CHARS + 1)];
  return tracestate ? { traceparent, tracestate } : { traceparent };
}

export function spanContextOf(id: string): SpanContext {
  const { traceparent = '', tracestate } = headersOf(id);
  const [, traceId = '', spanId = '', flags = ''] = traceparent.split('-');
  const traceState = tracestate === undefined ? undefined : createTraceState(tracestate);
  return { traceId, spanId, traceFlags: Number.parseInt(flags, 16), traceState };
}

/** A context that holds that span and nothing else. */
export const contextOf = (id: string | undefined): Context =>
  id === undefined ? ROOT_CONTEXT : trace.setSpanContext(ROOT_CONTEXT, spanContextOf(id));
