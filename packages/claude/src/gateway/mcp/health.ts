import { type Client, ProtocolError, SdkErrorCode } from '@modelcontextprotocol/client';
import { hasCode, statusOf } from './failures.js';

const PING_MS = 3000;

/** Tells a server that is slow over one request from one that is lost, by a ping. */
export class Health {
  readonly #client: Client;
  readonly #lost: (error: unknown) => void;
  #ping: Promise<void> | undefined;
  #verdict: Promise<void> | undefined;

  constructor(client: Client, lost: (error: unknown) => void) {
    this.#client = client;
    this.#lost = lost;
  }

  /** Pending while the server is in doubt. A call sent now might be lost with it. */
  get verdict(): Promise<void> | undefined {
    return this.#verdict;
  }

  /** After a request has failed: the server is lost unless it answers. */
  doubt(): Promise<void> {
    this.#verdict = this.check();
    return this.#verdict;
  }

  /** After a stream has broken: the server is lost if the ping fails. Silence may only mean that it is busy. */
  check(): Promise<void> {
    this.#ping ??= this.#send();
    return this.#ping;
  }

  async #send(): Promise<void> {
    try {
      await this.#client.ping({ timeout: PING_MS });
    } catch (error) {
      const answered = error instanceof ProtocolError || statusOf(error) === 429;
      const excused = hasCode(error, SdkErrorCode.RequestTimeout) && !this.#verdict;
      if (!answered && !excused) this.#lost(error);
    }
    this.#ping = undefined;
    this.#verdict = undefined;
  }
}
