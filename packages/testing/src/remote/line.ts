import { MessageChannel, type MessagePort, receiveMessageOnPort } from 'node:worker_threads';
import type { Message } from './protocol.js';

/** One end of a line. Each bell counts the messages that have been sent to one side. */
export interface LineEnd {
  port: MessagePort;
  ownBell: Int32Array;
  otherBell: Int32Array;
}

export function lineEnds(): [LineEnd, LineEnd] {
  const { port1, port2 } = new MessageChannel();
  const bell = () => new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const [first, second] = [bell(), bell()];
  return [
    { port: port1, ownBell: first, otherBell: second },
    { port: port2, ownBell: second, otherBell: first },
  ];
}

/** A port that can also be waited on without turning the event loop, as a call to a plain function must be. */
export class Line {
  readonly #end: LineEnd;
  readonly #receive: (message: Message) => void;

  constructor(end: LineEnd, receive: (message: Message) => void, closed: () => void) {
    this.#end = end;
    this.#receive = receive;
    end.port.on('message', receive).on('close', closed).unref();
  }

  post(message: Message): void {
    const { port, otherBell } = this.#end;
    port.postMessage(message);
    Atomics.add(otherBell, 0, 1);
    Atomics.notify(otherBell, 0);
  }

  /** Goes on receiving meanwhile, so two sides that wait on each other both get through. */
  blockUntil(done: () => boolean, patienceMs: number): void {
    const { port, ownBell } = this.#end;
    while (!done()) {
      const rung = Atomics.load(ownBell, 0);
      const received = receiveMessageOnPort(port);
      if (received) this.#receive(received.message);
      else if (Atomics.wait(ownBell, 0, rung, patienceMs) === 'timed-out') return;
    }
  }

  close(): void {
    this.#end.port.close();
  }
}
