// Messages of any size as a stream of bytes, which can be cut anywhere. They are copied as `postMessage` copies them.
import { deserialize, serialize } from 'node:v8';
import { Queue } from '@troupe/runtime/for-bridges';

const LENGTH_BYTES = 4;

/** Bytes that go in at one end and are taken from the other. */
class Bytes {
  size = 0;
  readonly #chunks = new Queue<Uint8Array>();
  /** How much of the first chunk is taken. */
  #taken = 0;

  add(chunk: Uint8Array): void {
    this.#chunks.push(chunk);
    this.size += chunk.length;
  }

  /** Takes `count` bytes, and leaves `room` before them. */
  take(count: number, room = 0): Buffer {
    const target = Buffer.allocUnsafe(room + count);
    for (let at = room; at < target.length; ) {
      const chunk = this.#chunks.first as Uint8Array;
      const piece = chunk.subarray(this.#taken, this.#taken + target.length - at);
      target.set(piece, at);
      at += piece.length;
      this.#taken += piece.length;
      if (this.#taken < chunk.length) break;
      this.#chunks.shift();
      this.#taken = 0;
    }
    this.size -= count;
    return target;
  }
}

export class Packer extends Bytes {
  pack(message: unknown): void {
    const bytes = serialize(message);
    const length = Buffer.allocUnsafe(LENGTH_BYTES);
    length.writeUInt32BE(bytes.length);
    this.add(length);
    this.add(bytes);
  }
}

export class Unpacker extends Bytes {
  #length: number | undefined;

  /** The next message, if all of it has come. */
  unpack(): unknown {
    if (this.#length === undefined && this.size >= LENGTH_BYTES) this.#length = this.take(LENGTH_BYTES).readUInt32BE();
    if (this.#length === undefined || this.size < this.#length) return undefined;
    const bytes = this.take(this.#length);
    this.#length = undefined;
    return deserialize(bytes);
  }
}
