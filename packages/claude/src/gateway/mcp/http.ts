import { StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { quote } from '@troupe/core';
import { Failure } from './failures.js';
import { basicToken } from './secrets.js';
import type { HttpAddress } from './server.js';

const GOODBYE_MS = 1000;

/** Ends its session when it closes, so that the server can free it. */
class HttpTransport extends StreamableHTTPClientTransport {
  #closed: Promise<void> | undefined;

  override close(): Promise<void> {
    this.#closed ??= this.#leave();
    return this.#closed;
  }

  async #leave(): Promise<void> {
    await new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, GOODBYE_MS);
      const done = (): void => {
        clearTimeout(timer);
        resolve();
      };
      this.terminateSession().then(done, done);
    });
    await super.close();
  }
}

export function httpTransport(address: HttpAddress): StreamableHTTPClientTransport {
  if (!URL.canParse(address.url)) throw new Failure('its `url` is not a URL.');
  const url = new URL(address.url);
  const headers = new Headers();
  for (const [name, value] of Object.entries(address.headers ?? {})) {
    try {
      headers.set(name, value);
    } catch {
      throw new Failure(`its header ${quote(name)} has a character that HTTP does not allow. Remove it.`);
    }
  }
  // `fetch` refuses a URL with credentials.
  const token = basicToken(url);
  if (token && !headers.has('authorization')) headers.set('authorization', `Basic ${token}`);
  url.username = '';
  url.password = '';
  return new HttpTransport(url, { requestInit: { headers } });
}
