import { TroupeError } from '@troupe/core';

export interface Addresses {
  /** Each is a host and a port, and safe to show. */
  servers: string[];
  login: { user?: string; pass?: string; token?: string; tls?: Record<string, never> };
}

function parse(address: string): { url: URL; user: string; pass: string } {
  try {
    const url = new URL(address.includes('://') ? address : `nats://${address}`);
    if (url.hostname && /^(nats|tls):$/.test(url.protocol)) {
      return { url, user: decodeURIComponent(url.username), pass: decodeURIComponent(url.password) };
    }
  } catch {
    // Its message would quote the address, and a password with it.
  }
  const form = 'Write it as nats://HOST:PORT or tls://HOST:PORT, with any USER:PASSWORD@ percent-encoded.';
  throw new TroupeError('INVALID_OPTIONS', `A NATS address cannot be read. ${form}`);
}

/** Reads addresses as NATS's own tools do. The JavaScript client would drop the login and the `tls:` in silence. */
export function readAddresses(given: string | readonly string[]): Addresses {
  const parsed = [given].flat().flatMap((list) => list.split(',').map((address) => parse(address.trim())));
  const { user, pass } = parsed.find((each) => each.user) ?? {};
  return {
    servers: parsed.map(({ url }) => `${url.hostname}:${url.port || 4222}`),
    login: {
      ...(user && (pass ? { user, pass } : { token: user })),
      ...(parsed.some(({ url }) => url.protocol === 'tls:') && { tls: {} }),
    },
  };
}
