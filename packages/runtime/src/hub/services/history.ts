import { setTimeout as sleep } from 'node:timers/promises';
import { type Header, type History, type Letter, TroupeError } from '@troupe/core';
import { letterOf } from '../envelope.js';
import type { Hub } from '../hub.js';
import type { Mailbox } from '../mail/mailbox.js';
import { letterPages } from '../mail/pages.js';

const KEPT_PER_PAGE = 256;
const READ_WAIT_MS = 2000;
const POLL_MS = 10;

const headerOf = ({ event: { seq, type, source, to } }: Letter): Header => ({ seq, type, source, target: to ?? null });

export function openHistory({ ledger, journal, router, trace, services, retention }: Hub): History {
  function readerBehind(letters: readonly Letter[]): Mailbox | undefined {
    let behind: Mailbox | undefined;
    for (const header of letters.map(headerOf)) {
      router.receivers(header, (mailbox) => {
        if (mailbox.depth > 0 && mailbox.cursor < header.seq) behind = mailbox;
      });
    }
    return behind;
  }

  async function* keptBetween(after: number, until: number): AsyncGenerator<Letter> {
    for (let at = after; at < until; ) {
      const page = await journal.notes('kept', at, KEPT_PER_PAGE);
      for (const [seq, body] of page) if (seq <= until) yield letterOf(body);
      at = page.at(-1)?.[0] ?? until;
    }
  }

  return {
    get head() {
      return ledger.head;
    },
    async letters(seqs) {
      await ledger.settled();
      const bodies = await journal.bodies(seqs);
      for (const seq of seqs) {
        const [at, body] = (!bodies.has(seq) && (await journal.notes('kept', seq - 1, 1))[0]) || [];
        if (at === seq) bodies.set(seq, body as string);
      }
      return new Map([...bodies].map(([seq, body]) => [seq, letterOf(body)]));
    },
    async *between(after, until, wanted) {
      await ledger.settled();
      const trimmed = Math.max(after, Math.min(until, retention.trimmed));
      for await (const letter of keptBetween(after, trimmed)) if (wanted(headerOf(letter))) yield letter;
      for await (const page of letterPages(journal, trimmed, until, wanted)) yield* page.map(({ letter }) => letter);
    },
    async untilRead(letters) {
      const deadline = Date.now() + READ_WAIT_MS;
      for (let behind = readerBehind(letters); behind; behind = readerBehind(letters)) {
        if (Date.now() > deadline) {
          const message = `${behind.owner} has yet to read some of these events, so nothing was erased.`;
          throw new TroupeError('AGENT_UNAVAILABLE', `${message} Try again once it has, or remove it.`);
        }
        await sleep(POLL_MS);
      }
    },
    erase(letters) {
      for (const letter of letters) {
        const { seq, type } = letter.event;
        const body = JSON.stringify({ ...letter, event: { ...letter.event, data: null, forgotten: true } });
        ledger.rewrite(seq, body);
        if (type === 'troupe.dead-letter') ledger.note('dead-letter', seq, null);
        if (!services.keeps({ type })) continue;
        ledger.note('kept', seq, null);
        ledger.note('kept', seq, body);
      }
      trace.erase();
    },
  };
}
