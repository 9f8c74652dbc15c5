import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { type HubAccess, type Letter, TroupeError } from '@troupe/core';
import { type Run, WAKE, type Wake } from '../commands.js';
import { traitsOf } from '../define/spec.js';
import { MAX_BATCH_EVENTS, nextBatch } from '../rules/batch.js';
import type { TurnSpans } from '../telemetry/turn-spans.js';
import type { Briefing } from './briefing.js';
import type { Conversation, Talking, Turn } from './conversation.js';
import type { Overrides } from './overrides.js';
import type { Store } from './store.js';
import type { ToolCalls } from './tool-calls.js';

interface Desk {
  /** Those that have a run, or are being made ready for one. Aborting its controller ends what the hub does for it. */
  seated: Map<Conversation, AbortController>;
  /** Those that wait for a seat, the longest first. */
  line: Set<Conversation>;
  held: Set<Conversation>;
}

interface Parts {
  hub: HubAccess;
  store: Store;
  overrides: Overrides;
  briefing: Briefing;
  toolCalls: ToolCalls;
  spans: TurnSpans;
}

/** Decides when each conversation has a turn and which events go into it, and wakes the agent for that. */
export class Schedule {
  readonly #parts: Parts;
  readonly #desks = new Map<string, Desk>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Takes up the conversations that were open when the team last ran. */
  restore(): void {
    const all = [...this.#parts.store.all()];
    for (const conversation of all) {
      if (conversation.turn?.run) this.#deskOf(conversation).seated.set(conversation, new AbortController());
    }
    for (const conversation of all) this.review(conversation);
  }

  /** The conversation whose present run this is. */
  running(agent: string, { key, run }: Run): Talking | undefined {
    const conversation = this.#parts.store.find({ agent, key });
    return conversation?.turn?.run === run ? (conversation as Talking) : undefined;
  }

  /** Aborted when the conversation's present run is over. */
  signalOf(conversation: Talking): AbortSignal {
    return (this.#deskOf(conversation).seated.get(conversation) as AbortController).signal;
  }

  *seated(): Generator<Conversation> {
    for (const { seated } of this.#desks.values()) yield* seated.keys();
  }

  heldBy(agent: string): number {
    return this.#desks.get(agent)?.held.size ?? 0;
  }

  /** Ends its run, if it has one. It goes to the back of the line, unless it is to wait. */
  release(conversation: Conversation, waitsFor?: Turn['waitsFor']): void {
    this.unseat(conversation);
    if (conversation.turn) Object.assign(conversation.turn, { run: undefined, waitsFor });
    this.#parts.store.putAway(conversation);
    this.review(conversation);
  }

  /** Ends the agent's turns that nobody waits for any more. One that has yet to begin ends as it does. */
  callOff(agent: string): void {
    for (const conversation of this.#parts.store.of(agent)) {
      if (conversation.turn && this.#isUnwanted(conversation.turn)) this.release(conversation);
    }
  }

  /** Stops all that is under way for it, and does not take it up again. */
  unseat(conversation: Conversation): void {
    const { seated, line, held } = this.#deskOf(conversation);
    seated.get(conversation)?.abort(new TroupeError('ABORTED', 'This run of the turn is over.'));
    seated.delete(conversation);
    line.delete(conversation);
    held.delete(conversation);
  }

  /** Puts it in line if it has something to do, and fills the free seats. */
  review(conversation: Conversation): void {
    const { hub } = this.#parts;
    const { agent, turn, waiting } = conversation;
    const { seated, line, held } = this.#deskOf(conversation);
    if (turn?.waitsFor === 'approval') held.add(conversation);
    else if (!seated.has(conversation) && (turn ? !turn.waitsFor : waiting > 0)) line.add(conversation);
    const seats = traitsOf(hub.agents.get(agent)?.definition)?.concurrency ?? 0;
    for (const next of line) {
      if (seated.size >= seats) break;
      const controller = new AbortController();
      line.delete(next);
      seated.set(next, controller);
      hub.background(this.#begin(next, controller.signal));
    }
    if (seated.size + line.size + held.size === 0) this.#desks.delete(agent);
  }

  /** Whether the turn has nothing but a caller's asks, and those are over. */
  #isUnwanted({ origin, asks, events, ending }: Turn): boolean {
    if (ending || origin.trail?.caller?.conversation === undefined || asks.length < events) return false;
    return !asks.some(this.#parts.hub.asks.isOpen);
  }

  #deskOf({ agent }: Conversation): Desk {
    const desk = this.#desks.get(agent) ?? { seated: new Map(), line: new Set(), held: new Set() };
    this.#desks.set(agent, desk);
    return desk;
  }

  async #begin(conversation: Conversation, signal: AbortSignal): Promise<void> {
    const { hub, store, toolCalls } = this.#parts;
    const head = await store.head(conversation);
    let letters: Letter[] = [];
    const takesMore = () =>
      (!conversation.turn && letters.length === 0) ||
      (letters.length < MAX_BATCH_EVENTS && (letters.at(-1)?.event.seq ?? 0) < (conversation.interrupt ?? 0));
    while (!signal.aborted && takesMore()) {
      letters = await store.inbox(conversation, conversation.turn?.origin.event.seq ?? 0, MAX_BATCH_EVENTS);
    }
    if (signal.aborted) return;
    conversation.head ??= head;
    if (letters.length > 0) this.#take(conversation as Talking, letters);
    const { agent, key, turn } = conversation as Talking;
    const calledOff = this.#isUnwanted(turn) || undefined;
    if (calledOff) {
      toolCalls.cutOff(conversation as Talking);
      turn.ending = { fault: { code: 'ABORTED', because: 'its caller no longer waits' } };
    }
    turn.run = randomUUID();
    store.save(conversation);
    hub.wake(agent, WAKE, { key, run: turn.run, held: this.heldBy(agent), calledOff } satisfies Wake, turn.origin);
  }

  /** Begins a turn with these events. One that they redirect hands on its own events and asks. */
  #take(conversation: Talking, waiting: Letter[]): void {
    const { hub, store, overrides, briefing, toolCalls } = this.#parts;
    const before = conversation.turn as Turn | undefined;
    const batch = nextBatch(waiting, hub.agents.get(conversation.agent)?.definition?.names);
    let asks = [...(before?.asks ?? []), ...batch.asks];
    const outputSchema = batch.asks.length > 0 ? batch.outputSchema : before?.outputSchema;
    if (before) toolCalls.cutOff(conversation);
    if (before && !isDeepStrictEqual(outputSchema, before.outputSchema)) {
      const message = `"${conversation.agent}" was redirected by an ask that wants another kind of answer.`;
      for (const replyTo of before.asks) hub.asks.fail(replyTo, new TroupeError('ABORTED', message));
      asks = batch.asks;
    }
    const { event, trail } = batch.letters.at(-1) as Letter;
    const board = briefing.opening(conversation.agent);
    const opening = store.append(conversation, {
      kind: 'user',
      content: board ? [board, ...batch.content] : batch.content,
    });
    conversation.turn = {
      origin: { event: { seq: event.seq, type: event.type }, trail },
      events: (before?.events ?? 0) + batch.letters.length,
      asks,
      outputSchema,
      begins: before?.begins ?? opening,
      opening,
      settings: overrides.settingsOf(conversation.agent),
      board: board && true,
      requests: 0,
      tokens: before?.tokens ?? 0,
      repeats: {},
      used: before?.used ?? [],
      calls: [],
      tried: [],
    };
    this.#parts.spans.began(conversation, batch.letters, before);
    conversation.waiting -= batch.letters.length;
    conversation.interrupt = undefined;
  }
}
