// What the tests of the journal on NATS share.
import { jetstreamManager } from '@nats-io/jetstream';
import { onTestFinished } from 'vitest';
import { contentsOf } from '../../../journal/src/contents.ts';
import { closedAfterTest } from '../../../journal/test/contract.ts';
import { connectNats } from '../../src/nats/connection.ts';
import { openNatsJournal } from '../../src/nats/journal/open.ts';

export const [LOG, PAGES] = ['troupe-log-shop', 'troupe-pages-shop'];
export const SMALL = { tailMessages: 8, pageBytes: 2048, cacheBytes: 16_384 };

export async function connect(servers, options) {
  const nats = await connectNats({ servers, ...options });
  onTestFinished(() => nats.connection.close());
  return nats;
}

export const open = async (nats, options) => closedAfterTest(await openNatsJournal(nats, 'shop', options));
export const batch = (events, more) => ({ events, records: [], ...more });
export const streamsOf = async ({ connection }) => (await jetstreamManager(connection, { checkAPI: false })).streams;
export const stateOf = async (nats, name) => (await (await streamsOf(nats)).info(name)).state;

/** The same connection, but `through(send, subject, data)` decides what becomes of each request. */
export function intercepted(nats, through) {
  const { connection } = nats;
  const request = (subject, data, options) => through(() => connection.request(subject, data, options), subject, data);
  return { ...nats, connection: { request, info: connection.info, isClosed: () => connection.isClosed() } };
}

/** Every message of both streams. */
export async function textOf(nats) {
  const streams = await streamsOf(nats);
  let text = '';
  for (const name of [LOG, PAGES]) {
    const { first_seq, last_seq } = await stateOf(nats, name);
    for (let seq = first_seq; seq <= last_seq; seq++) text += (await streams.getMessage(name, { seq }))?.string() ?? '';
  }
  return text;
}

export async function allOf(journal) {
  const batches = [];
  for await (const each of contentsOf(journal)) batches.push(each);
  return { head: (await journal.load()).head, batches };
}
