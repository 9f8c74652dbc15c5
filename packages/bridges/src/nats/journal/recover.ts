import type { Message } from './frame.js';
import { type Checkpoint, readCheckpoint } from './manifest.js';
import { between, Missing, mapAtOnce, type Stream } from './stream.js';
import { type Commit, Tail } from './tail.js';

export interface Streams {
  log: Stream;
  pages: Stream;
}

/** All that a journal holds: the last checkpoint, and what has been committed since, the oldest first. */
export interface State {
  checkpoint: Checkpoint;
  tails: readonly Tail[];
}

const MESSAGES_PER_READ = 64;

/** Reads the last checkpoint, and the log from there up to `fence` or else to its end. */
export async function recover({ log, pages }: Streams, fence?: number): Promise<State> {
  const checkpoint = await readCheckpoint(pages);
  const { mark } = checkpoint;
  if (fence !== undefined && fence <= mark) {
    throw (await log.at(mark).catch(() => {})) && fence < mark
      ? log.link.deposed()
      : log.link.damaged(`${log.name} ends before the last checkpoint`);
  }
  const end = Math.max(fence ?? (await log.lastSeq()), mark);
  const tail = new Tail(checkpoint);
  let previous: Message | undefined;
  let parts: Message[] = [];
  for (let after = Math.max(mark - 1, 0); after < end; after += MESSAGES_PER_READ) {
    const seqs = between(after, Math.min(after + MESSAGES_PER_READ, end));
    for (const [at, message] of (await mapAtOnce(seqs, (seq) => log.at(seq))).entries()) {
      if (seqs[at] === mark && message?.topic !== 'mark') throw new Missing(`message ${mark} of ${log.name} is gone`);
      tail.messages++;
      if (!message) continue;
      tail.bytes += message.data.length;
      // A fence that was sent twice may stand twice, and its writer knows of only one of them.
      if (message.topic === 'fence') {
        if (message.writer !== previous?.writer) previous = message;
        continue;
      }
      const follows =
        previous?.topic === 'fence' ? await isFence(log, message.previous) : message.previous === previous?.seq;
      if (message.seq !== mark && !(follows && message.writer === previous?.writer)) {
        throw new Missing(`message ${message.previous} of ${log.name} is gone`);
      }
      previous = message;
      // The parts of a commit that was never finished are left behind here.
      if (message.part === 1) parts = [];
      parts.push(message);
      if (message.topic === 'commit' && message.part === message.parts) tail.apply(log.parse<Commit>(parts));
    }
  }
  return { checkpoint, tails: [tail] };
}

const isFence = async (log: Stream, seq: number) => (await log.at(seq))?.topic === 'fence';
