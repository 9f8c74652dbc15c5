import type { NatsConnection, Subscription } from '@nats-io/transport-node';
import { messageOf } from '@troupe/core';
import type { Line, LineListener } from '@troupe/runtime/for-bridges';
import { Packer, Unpacker } from './parts.js';

export const TICK_MS = 250;
/** A host gives up first, so that its threads have ended by the time that its agents start elsewhere. */
export const SILENCE_MS = { host: 4000, hub: 5000 };

const MIB = 1024 * 1024;
const PART_BYTES = MIB / 4;
/** How much may be on its way. A server drops a client for which 64 MiB wait. */
const WINDOW_BYTES = MIB;
const MAX_QUEUED_BYTES = 2048 * MIB;

/** A frame begins with its number, how many bytes its sender has received, and whether it is the last. */
const HEAD = { number: 0, received: 6, last: 12, bytes: 13 };
const NUMBER_BYTES = 6;

interface Ends {
  to: string;
  from: string;
  silenceMs: number;
  /** Closes the line, with its reason. */
  signal?: AbortSignal;
}

/**
 * One end of a line over core NATS, which keeps a publisher's order but may lose messages. Nothing is sent twice: at a
 * gap or a silence the line closes, and the journal has all that is needed to go on.
 */
export class NatsLine<Out, In> implements Line<Out, In> {
  readonly #connection: NatsConnection;
  readonly #ends: Ends;
  readonly #outgoing = new Packer();
  readonly #incoming = new Unpacker();
  readonly #frames = { sent: 0, received: 0 };
  readonly #bytes = { sent: 0, confirmed: 0, received: 0, told: 0 };
  #listener: LineListener<In> | undefined;
  #subscription: Subscription | undefined;
  #ticker: NodeJS.Timeout | undefined;
  #silentMs = 0;
  #scheduled = false;
  #closed = false;
  readonly #abort = () => this.close(this.#ends.signal?.reason);

  constructor(connection: NatsConnection, ends: Ends) {
    this.#connection = connection;
    this.#ends = ends;
  }

  listen(listener: LineListener<In>): void {
    this.#listener = listener;
    this.#subscription = this.#connection.subscribe(this.#ends.from, {
      callback: (error, { data }) => {
        try {
          if (error) throw error;
          this.#receive(Buffer.from(data.buffer, data.byteOffset, data.length));
        } catch (cause) {
          this.close(`a message could not be taken (${messageOf(cause)})`);
        }
      },
    });
    this.#ticker = setInterval(() => this.#tick(), TICK_MS);
    this.#ends.signal?.addEventListener('abort', this.#abort);
  }

  send(message: Out): void {
    if (this.#closed) return;
    this.#outgoing.pack(message);
    if (this.#outgoing.size > MAX_QUEUED_BYTES) this.close('too much was waiting to cross');
    if (this.#scheduled) return;
    this.#scheduled = true;
    setImmediate(() => {
      this.#scheduled = false;
      this.#pump();
    });
  }

  /** Resolves when the server has what was sent so far, or cannot be reached. */
  async flush(): Promise<void> {
    this.#pump();
    await this.#connection.flush().catch(() => {});
  }

  close(reason: string, silent = false): void {
    if (this.#closed) return;
    this.#pump();
    this.#publish(Buffer.concat([Buffer.alloc(HEAD.bytes), Buffer.from(reason)]), true);
    this.#end(reason, silent);
  }

  #end(reason: string, silent: boolean): void {
    if (this.#closed) return;
    this.#closed = true;
    clearInterval(this.#ticker);
    this.#ends.signal?.removeEventListener('abort', this.#abort);
    this.#subscription?.unsubscribe();
    this.#listener?.closed(reason, silent);
  }

  /** It counts its own ticks and not the clock, so a process that was itself held up convicts nobody. */
  #tick(): void {
    const { silenceMs } = this.#ends;
    this.#silentMs += TICK_MS;
    if (this.#silentMs > silenceMs) this.close(`nothing crossed the line for ${silenceMs} ms`, true);
    // The other end may not listen before it has spoken, and a frame that it missed would be a gap.
    else if (this.#frames.received > 0) this.#publish(Buffer.alloc(HEAD.bytes));
  }

  #pump(): void {
    const bytes = this.#bytes;
    const most = Math.min(PART_BYTES, (this.#connection.info?.max_payload ?? MIB) - HEAD.bytes);
    while (!this.#closed && this.#outgoing.size > 0 && bytes.sent - bytes.confirmed < WINDOW_BYTES) {
      const count = Math.min(this.#outgoing.size, most);
      bytes.sent += count;
      this.#publish(this.#outgoing.take(count, HEAD.bytes));
    }
  }

  #publish(frame: Buffer, last = false): void {
    if (this.#closed) return;
    this.#bytes.told = this.#bytes.received;
    frame.writeUIntBE(++this.#frames.sent, HEAD.number, NUMBER_BYTES);
    frame.writeUIntBE(this.#bytes.received, HEAD.received, NUMBER_BYTES);
    frame[HEAD.last] = Number(last);
    try {
      this.#connection.publish(this.#ends.to, frame);
    } catch {
      // A frame that cannot leave is one that was lost, which the other end notices.
    }
  }

  #receive(frame: Buffer): void {
    const bytes = this.#bytes;
    const body = frame.subarray(HEAD.bytes);
    if (frame[HEAD.last]) this.#end(body.toString(), false);
    else if (frame.readUIntBE(HEAD.number, NUMBER_BYTES) !== ++this.#frames.received) {
      this.close('a message was lost on the way');
    }
    if (this.#closed) return;
    this.#silentMs = 0;
    bytes.confirmed = frame.readUIntBE(HEAD.received, NUMBER_BYTES);
    bytes.received += body.length;
    if (body.length > 0) this.#incoming.add(body);
    this.#pump();
    if (bytes.received - bytes.told >= PART_BYTES) this.#publish(Buffer.alloc(HEAD.bytes));
    for (let message = this.#incoming.unpack(); message && !this.#closed; message = this.#incoming.unpack()) {
      this.#listener?.message(message as In);
    }
  }
}
