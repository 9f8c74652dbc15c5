import { context, metrics, propagation, trace } from '@opentelemetry/api';
import { MeterProvider, MetricReader } from '@opentelemetry/sdk-metrics';
import { NodeTracerProvider } from '@opentelemetry/sdk-trace-node';
import { defineTeam, startTeam } from 'troupe';
import { expect, onTestFinished } from 'vitest';

export const idOf = (span) => span.spanContext().spanId;
export const traceOf = (span) => span.spanContext().traceId;
export const msOf = ([seconds, nanoseconds]) => seconds * 1e3 + nanoseconds / 1e6;

/** Registers the real SDK for traces until the test ends. */
export function traces({ processor, ...config } = {}) {
  const started = [];
  const ended = [];
  const collector = {
    onStart: (span) => started.push(span),
    onEnd: (span) => ended.push(span),
    forceFlush: async () => {},
    shutdown: async () => {},
  };
  const provider = new NodeTracerProvider({ ...config, spanProcessors: processor ? [processor] : [collector] });
  provider.register();
  onTestFinished(() => {
    for (const api of [trace, context, propagation]) api.disable();
  });
  const tracer = trace.getTracer('test');
  const all = (name) => ended.filter((span) => span.name === name);
  const childrenOf = (id) => ended.filter((span) => span.parentSpanContext?.spanId === id);
  const lines = (span) => [
    span.name + (span.attributes['error.type'] ? ` !${span.attributes['error.type']}` : ''),
    ...childrenOf(idOf(span))
      .map(lines)
      .sort((one, other) => (one.join('\n') < other.join('\n') ? -1 : 1))
      .flat()
      .map((line) => `  ${line}`),
  ];
  return {
    started,
    ended,
    tracer,
    all,
    /** Runs `act` as a request's handler would run. */
    request: (act, name = 'request') =>
      tracer.startActiveSpan(name, (span) => Promise.resolve(act(span)).finally(() => span.end())),
    async span(name, count = 1) {
      await expect.poll(() => all(name).length).toBeGreaterThanOrEqual(count);
      return all(name)[count - 1];
    },
    /** Waits until the spans under the first of that name are these, with siblings in the order of the alphabet. */
    async expectTree(drawing) {
      const wanted = drawing.split('\n').filter((line) => line.trim());
      const rows = wanted.map((line) => line.slice(wanted[0].search(/\S/)));
      await expect.poll(() => all(rows[0]).slice(0, 1).flatMap(lines)).toEqual(rows);
    },
    /** All that a backend would be told. */
    words: () =>
      JSON.stringify(ended.map(({ name, attributes, events, status }) => [name, attributes, events, status])),
  };
}

class Reader extends MetricReader {
  async onForceFlush() {}
  async onShutdown() {}
}

/** Registers the real SDK for metrics until the test ends. Returns the function that reads one metric's points. */
export function meters(options) {
  const reader = new Reader(options);
  metrics.setGlobalMeterProvider(new MeterProvider({ readers: [reader] }));
  onTestFinished(() => metrics.disable());
  return async (name) => {
    const { resourceMetrics, errors } = await reader.collect();
    expect(errors).toEqual([]);
    const metric = resourceMetrics.scopeMetrics
      .flatMap((scope) => scope.metrics)
      .find(({ descriptor }) => descriptor.name === name);
    return (metric?.dataPoints ?? []).map(({ attributes, value }) => ({ ...attributes, value }));
  };
}

/** Starts a team with no subscribers. Those of the harness's `launch` would have spans in every trace. */
export async function quietly(children, options) {
  const logs = [];
  const stream = { write: (line) => logs.push(JSON.parse(line)) };
  const definition = defineTeam({ name: 'test', backoff: { initialMs: 1, maxMs: 5 }, children });
  const team = await startTeam(definition, { log: { stream }, ...options });
  onTestFinished(() => team.close({ drainMs: 0 }));
  return { team, logs, definition };
}
