import { messageOf } from '@troupe/core';
import {
  type FromMachine,
  type Landmarks,
  type LocalMachine,
  monotonicMs,
  type Offer,
  type Sample,
  type ToMachine,
} from '@troupe/runtime/for-bridges';
import { troupeVersion, vet } from './code.js';
import { type NatsLine, TICK_MS } from './line.js';
import { LentThreads } from './threads.js';

export interface EngagementListener {
  welcomed(name: string): void;
  /** There is a module of which it runs no agents. */
  lacks(reason: string): void;
  /** `refusal` is present if its code is not the hub's. */
  ended(how: { reason: string; dismissed: boolean; refusal?: string }): void;
}

/** A host's work for one hub, from its greeting until the line closes. */
export class Engagement {
  readonly line: NatsLine<FromMachine, ToMachine>;
  welcomed = false;
  readonly #offer: Offer;
  readonly #listener: EngagementListener;
  readonly #threads: LentThreads;
  #hubLandmarks: Landmarks = {};
  #beats: NodeJS.Timeout | undefined;
  #dismissed = false;
  #refusal: string | undefined;

  constructor(line: Engagement['line'], machine: LocalMachine, offer: Offer, listener: EngagementListener) {
    this.line = line;
    this.#offer = offer;
    this.#listener = listener;
    this.#threads = new LentThreads(machine, line);
    line.listen({
      message: (message) => this.#receive(message),
      closed: (reason) => {
        clearInterval(this.#beats);
        this.#threads.end();
        listener.ended({ reason, dismissed: this.#dismissed, refusal: this.#refusal });
      },
    });
  }

  #receive(message: ToMachine): void {
    switch (message.kind) {
      case 'greeting':
        this.#greeted(message.version, message.landmarks);
        break;
      case 'vet':
        this.#vet(message.sample).catch((error) => this.#refuse(`It could not read its code: ${messageOf(error)}`));
        break;
      case 'welcome':
        this.welcomed = true;
        this.#listener.welcomed(message.name);
        break;
      case 'dismissed':
        this.#dismissed = true;
        break;
      default:
        this.#threads.obey(message);
    }
  }

  #greeted(version: string, landmarks: Landmarks): void {
    const beat = () => this.line.send({ kind: 'beat', at: monotonicMs() });
    this.#hubLandmarks = landmarks;
    this.line.send({ kind: 'offer', offer: this.#offer });
    this.#beats = setInterval(beat, TICK_MS);
    beat();
    const own = troupeVersion();
    if (own !== version) this.#refuse(`The host has Troupe ${own}, and the hub ${version}. Install the same on both.`);
  }

  async #vet(sample: Sample): Promise<void> {
    const verdict = await vet(sample, this.#hubLandmarks, this.#offer.landmarks);
    if ('unfit' in verdict) return this.#refuse(verdict.unfit);
    if ('lacks' in verdict) this.#listener.lacks(verdict.lacks);
    this.line.send({ kind: 'vetted', url: sample.address.url, verdict });
  }

  /** The hub closes the line when it has read this. */
  #refuse(reason: string): void {
    this.#refusal ??= reason;
    this.line.send({ kind: 'unfit', reason });
  }
}
