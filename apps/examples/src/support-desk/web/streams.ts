import type { ServerResponse } from 'node:http';
import type { Entry } from './history.js';

/** A person may take days. The caller sends the message again, with the same key, to go on listening. */
const STREAM_MS = 300_000;

interface Stream {
  response: ServerResponse;
  /** The message whose answer it waits for. */
  seq: number;
}

function write({ response }: Stream, event: string, data: unknown): void {
  if (!response.writableEnded) response.write(`event: ${event}\ndata: ${JSON.stringify(data)}\n\n`);
}

function show(stream: Stream, { seq, type, data }: Entry): void {
  if (seq <= stream.seq) return;
  write(stream, type, data);
  if (data.upTo >= stream.seq) stream.response.end();
}

function sendAway(stream: Stream): void {
  write(stream, 'reconnect', {});
  stream.response.end();
}

/** The callers who wait for an answer, as server-sent events. */
export class Streams {
  readonly #byTicket = new Map<string, Set<Stream>>();
  #closed = false;

  /** `past` is what has happened to the ticket since the message. */
  open(response: ServerResponse, ticket: string, seq: number, past: Entry[]): void {
    if (response.destroyed) return;
    const stream = { response, seq };
    const streams = this.#byTicket.get(ticket) ?? new Set();
    const deadline = setTimeout(sendAway, STREAM_MS, stream);
    this.#byTicket.set(ticket, streams.add(stream));
    response.on('close', () => {
      clearTimeout(deadline);
      streams.delete(stream);
      if (streams.size === 0) this.#byTicket.delete(ticket);
    });
    response.writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-store', connection: 'close' });
    write(stream, 'accepted', { ticket, seq });
    for (const entry of past) show(stream, entry);
    if (this.#closed) sendAway(stream);
  }

  show(entry: Entry): void {
    for (const stream of this.#byTicket.get(entry.data.ticket) ?? []) show(stream, entry);
  }

  text(ticket: string, delta: string): void {
    for (const stream of this.#byTicket.get(ticket) ?? []) write(stream, 'text', { delta });
  }

  /** Tells every caller to come again. */
  close(): void {
    this.#closed = true;
    for (const streams of this.#byTicket.values()) for (const stream of streams) sendAway(stream);
  }
}
