import type { IncomingMessage } from 'node:http';

const FOREIGN = 'The request comes from a page of another origin.';

function isFrom(origin: string, host: string | undefined): boolean {
  if (!URL.canParse(origin) || !host) return false;
  // Read with the origin's scheme, since a proxy may have ended TLS, and may spell out the default port.
  const own = `${new URL(origin).protocol}//${host}`;
  return URL.canParse(own) && new URL(own).origin === origin;
}

/**
 * Why a request may have been made by a page of another origin, if it may. A browser adds its cookies to those too, so
 * a login says nothing of that.
 */
export function crossSiteFault({ method, headers }: Pick<IncomingMessage, 'method' | 'headers'>): string | undefined {
  const { origin, host, 'sec-fetch-site': site, 'content-type': type = '' } = headers;
  // This is the browser's own verdict, which no proxy's rewriting upsets. It is sent only over HTTPS and to loopback.
  if (site !== undefined && site !== 'same-origin' && site !== 'none') return FOREIGN;
  if (site === undefined && origin !== undefined) {
    const forwarded = headers['x-forwarded-host']?.toString().split(',')[0]?.trim();
    const advice = 'If it does not, have your proxy pass on the Host header, or set X-Forwarded-Host.';
    if (!isFrom(origin, host) && !isFrom(origin, forwarded)) return `${FOREIGN} ${advice}`;
  }
  // A form cannot send this type, which holds even where a proxy drops the headers above.
  if (method !== 'POST' || /^application\/json\s*(;|$)/i.test(type)) return undefined;
  return 'A POST needs "Content-Type: application/json", to tell it from a form on another site.';
}
