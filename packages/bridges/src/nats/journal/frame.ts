/** What a message holds. It is the last token of its subject. */
export type Topic = 'fence' | 'commit' | 'mark' | 'page' | 'manifest';

/** The first line of every message. */
export interface Frame {
  topic: Topic;
  /** Random for each opening. With `count`, it tells a writer whether a stored message is the one that it sent. */
  writer: string;
  count: number;
  /** Where this writer's last message stands, so that a reader sees if it is gone. */
  previous: number;
  /** A text that is too large for one message is cut into parts, counted from 1. */
  part: number;
  parts: number;
}

export interface Message extends Frame {
  seq: number;
  data: Buffer;
}

export function encode({ topic, writer, count, previous, part, parts }: Frame, data: Uint8Array): Buffer {
  return Buffer.concat([Buffer.from(`${topic} ${writer} ${count} ${previous} ${part}/${parts}\n`), data]);
}

const LINE = /^(fence|commit|mark|page|manifest) (\S+) (\d+) (\d+) (\d+)\/(\d+)$/;

export function decode(seq: number, bytes: Buffer): Message | undefined {
  const end = bytes.indexOf('\n');
  const [, topic, writer, ...numbers] = LINE.exec(bytes.toString('latin1', 0, end)) ?? [];
  if (!writer) return undefined;
  const [count, previous, part, parts] = numbers.map(Number) as [number, number, number, number];
  return { topic: topic as Topic, writer, count, previous, part, parts, seq, data: bytes.subarray(end + 1) };
}

export const joined = (parts: readonly Message[]): string => Buffer.concat(parts.map(({ data }) => data)).toString();
