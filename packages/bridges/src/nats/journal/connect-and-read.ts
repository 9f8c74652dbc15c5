import type { JournalReader } from '@troupe/journal';
import { connectNats } from '../connection.js';
import type { NatsOptions } from '../options.js';
import { readNatsJournal } from './open.js';

/** A reader with a connection of its own, which closes with it. */
export async function connectAndRead(options: NatsOptions, team: string): Promise<JournalReader> {
  const nats = await connectNats({ name: `troupe reader of ${team}`, ...options });
  try {
    const reader = await readNatsJournal(nats, team);
    return { ...reader, close: () => reader.close().finally(() => nats.connection.close()) };
  } catch (error) {
    await nats.connection.close();
    throw error;
  }
}
