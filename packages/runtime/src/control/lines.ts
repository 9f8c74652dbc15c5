// An answer that goes on: one JSON text to a line.
import type { UnderlyingSource } from 'node:stream/web';

/** A client that is this far behind is dropped. */
const MAX_UNREAD_BYTES = 4 * 1024 * 1024;

/** The last asks nginx to pass each line on as it comes. */
const HEADERS = { 'content-type': 'application/x-ndjson', 'transfer-encoding': 'chunked', 'x-accel-buffering': 'no' };

export interface Lines {
  write(line: unknown): void;
  end(): void;
  /** Aborted when it has ended, or the client has gone or been dropped. */
  readonly signal: AbortSignal;
}

/** What a route returns for such an answer. `begin` is called once the request has been found sound. */
export class LineStream {
  readonly #begin: (lines: Lines) => void;

  constructor(begin: (lines: Lines) => void) {
    this.#begin = begin;
  }

  /** `over` ends it from outside, and `drop` cuts the connection. */
  respond(over: AbortSignal, drop: () => void): Response {
    const done = new AbortController();
    const encoder = new TextEncoder();
    const source: UnderlyingSource<Uint8Array> = {
      start: (queue) => {
        function end(): void {
          if (done.signal.aborted) return;
          done.abort();
          queue.close();
        }
        function write(line: unknown): void {
          if (done.signal.aborted) return;
          if ((queue.desiredSize ?? 0) > 0) queue.enqueue(encoder.encode(`${JSON.stringify(line)}\n`));
          else {
            end();
            drop();
          }
        }
        over.addEventListener('abort', end, { signal: done.signal });
        if (over.aborted) end();
        else this.#begin({ write, end, signal: done.signal });
      },
      cancel: () => done.abort(),
    };
    const body = new ReadableStream(source, new ByteLengthQueuingStrategy({ highWaterMark: MAX_UNREAD_BYTES }));
    return new Response(body, { headers: HEADERS });
  }
}
