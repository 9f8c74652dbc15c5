// What must not be done twice, by the word of the code that did it.
import { type Evidence, eventsOf, reportsOf } from '../evidence.js';

export function* checkOnce(evidence: Evidence): Generator<string> {
  const results = new Map<string, string>();
  const keys = new Map<string, string>();
  const owners = new Map<string, string>();
  for (const report of evidence.reports) {
    if (report.is !== 'worked' && report.is !== 'finished') continue;
    const call = `${report.agent} for job ${report.n}`;
    if (report.is === 'finished') {
      if ((results.get(call) ?? report.receipt) !== report.receipt) yield `once: that of ${call} had two results`;
      results.set(call, report.receipt);
      continue;
    }
    const { key } = report;
    if (results.has(call)) yield `once: that of ${call} ran again after it had finished`;
    if ((keys.get(call) ?? key) !== key) yield `once: that of ${call} had two idempotency keys`;
    if ((owners.get(key) ?? call) !== call) yield `once: those of ${call} and ${owners.get(key)} share a key`;
    keys.set(call, key);
    owners.set(key, call);
  }
  const made = new Set(reportsOf(evidence, 'worked').map(({ receipt }) => receipt));
  for (const { source, data } of eventsOf(evidence, 'out.*')) {
    if (source !== 'payer' && source !== 'chart') continue;
    const call = `${source} for job ${data.n}`;
    if (!made.has(data.receipt) || data.receipt !== results.get(call)) yield `once: ${call} published another result`;
  }
}

export function* checkTool(evidence: Evidence): Generator<string> {
  const paid = new Set<number>();
  for (const { n } of reportsOf(evidence, 'paid')) {
    if (paid.has(n)) yield `tool: one that is not idempotent ran again for job ${n}`;
    paid.add(n);
  }
}
