import type { TroupeEvent } from '@troupe/core';
import type { Batch } from '@troupe/journal';
import type { Writes } from './steps.js';

const MAX_DATA_CHARS = 150;

/** By agent. */
export function writesIn({ records }: Batch): Map<string, Writes> {
  const all = new Map<string, Writes>();
  for (const [kind, agent, value] of records) {
    if (kind !== 'agent' && kind !== 'cursor' && kind !== 'state') continue;
    const writes = all.get(agent) ?? {};
    all.set(agent, writes);
    if (kind === 'state') writes.state = value;
    else if (value !== null) writes[kind === 'agent' ? 'record' : 'cursor'] = JSON.parse(value);
  }
  return all;
}

/** A commit as lines of a trace. */
export function describe(batch: Batch, events: readonly TroupeEvent[]): string[] {
  const changes = [...writesIn(batch)].map(([agent, { record, cursor, state }]) =>
    [agent, record?.standing, cursor && `at #${cursor}`, state === null ? 'without state' : state && 'with state']
      .filter(Boolean)
      .join(' '),
  );
  if (batch.trim) changes.push(`trimmed to #${batch.trim.seq}`);
  const lines = events.map(({ seq, type, source, to, data }) => {
    const json = JSON.stringify(data, (key, value) => (key === 'stack' ? undefined : value));
    return `  #${seq} ${type} from ${source}${to ? ` to ${to}` : ''} ${json.slice(0, MAX_DATA_CHARS)}`;
  });
  return [`commit ${changes.join(', ')}`, ...lines];
}
