import { Subscriptions, toRuns } from '@troupe/core';
import type { JournalContents, JournalReader } from '@troupe/journal';
import { headerPages } from '../hub/mail/pages.js';
import type { TraceNote } from '../hub/trace.js';

const NOTES_PER_PAGE = 256;

export type NoteOf<Kind> = Extract<TraceNote, { kind: Kind }>;

/** A stretch of one agent's history that is replayed in one go: from a stored state to a loss of state, or to now. */
export interface Life {
  agent: string;
  base: NoteOf<'base'>;
  /** The patterns that it had, from each of these cursors on. */
  subscriptions: Pick<NoteOf<'base'>, 'cursor' | 'subscribes'>[];
  steps: NoteOf<'steps'>[];
  calls: NoteOf<'call'>[];
  /** The last event that it finished. */
  end: number;
  /** Its mail, as pairs of a first `seq` and a count. */
  mail: number[];
}

async function* traceOf(journal: JournalReader): AsyncGenerator<TraceNote> {
  for (let after = -1; ; ) {
    const page = await journal.notes('trace', after, NOTES_PER_PAGE);
    if (page.length === 0) return;
    for (const [seq, text] of page) {
      after = seq;
      yield* JSON.parse(text) as TraceNote[];
    }
  }
}

/** Reads the lives that begin at `from` or later, of the agents that are `wanted`. */
export async function readLives(
  journal: JournalReader,
  { head, records }: JournalContents,
  { from, wanted }: { from: number; wanted(agent: string): boolean },
): Promise<Life[]> {
  const lives: Life[] = [];
  const living = new Map<string, Life>();
  /** An agent's calls are noted before the checkpoint of their step, and so before the base that comes with it. */
  const early = new Map<string, NoteOf<'call'>[]>();
  for await (const note of traceOf(journal)) {
    const { agent } = note;
    if (!wanted(agent)) continue;
    const life = living.get(agent);
    if (note.kind === 'call') (life?.calls ?? early.get(agent) ?? early.set(agent, []).get(agent))?.push(note);
    else if (note.kind === 'steps') life?.steps.push(note);
    else if (note.kind === 'end') {
      if (life) life.end = note.cursor;
      // One that starts afresh takes its last step again, with the outside work that this step had finished.
      early.set(
        agent,
        (life?.calls ?? early.get(agent) ?? []).filter(({ origin }) => origin > note.cursor),
      );
      living.delete(agent);
    } else if (life) life.subscriptions.push(note);
    else if (note.cursor >= from) {
      const end = Number(records.get('cursor')?.get(agent) ?? 0);
      const calls = early.get(agent) ?? [];
      lives.push({ agent, base: note, subscriptions: [note], steps: [], calls, end, mail: [] });
      living.set(agent, lives.at(-1) as Life);
      early.delete(agent);
    }
  }
  await sortMail(journal, lives, head);
  return lives;
}

/** Goes through the history once, and routes it as it was routed then. */
async function sortMail(journal: JournalReader, lives: readonly Life[], head: number): Promise<void> {
  type Period = { life: Life; after: number; until: number };
  const subscribed = new Subscriptions<Period>();
  const byAgent = new Map<string, Period[]>();
  let earliest = head;
  for (const life of lives) {
    earliest = Math.min(earliest, life.base.cursor);
    const periods = byAgent.get(life.agent) ?? [];
    byAgent.set(life.agent, periods);
    for (const [index, { cursor, subscribes }] of life.subscriptions.entries()) {
      const period = { life, after: cursor, until: Math.min(life.subscriptions[index + 1]?.cursor ?? head, life.end) };
      periods.push(period);
      subscribed.add(period, subscribes);
    }
  }
  for await (const page of headerPages(journal, earliest, head)) {
    for (const { seq, count, type, source, target } of toRuns(page, { count: page.length, bytes: Infinity })) {
      for (const { life, after, until } of target === null ? subscribed.of(type) : (byAgent.get(target) ?? [])) {
        const [first, last] = [Math.max(seq, after + 1), Math.min(seq + count - 1, until)];
        if (first <= last && (target !== null || source !== life.agent)) life.mail.push(first, last - first + 1);
      }
    }
  }
}
