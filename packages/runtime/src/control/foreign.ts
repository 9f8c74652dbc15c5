import { isIP } from 'node:net';

/**
 * Why a request may come from a page of another site, if it may. Such a page can point a name of its own at this
 * machine, so the only names that pass are `localhost` and those that are known. An address cannot be pointed anywhere.
 */
export function foreignness(host: string | undefined, origin: string | undefined, known: readonly string[]) {
  const name = URL.canParse(`http://${host}`) && host ? new URL(`http://${host}`).hostname : '';
  const ours = name === 'localhost' || isIP(name.replace(/^\[|\]$/g, '')) !== 0 || known.includes(name);
  if (!ours) return 'The Host header is not a name of this server.';
  const same = origin === undefined || origin === `http://${host}` || origin === `https://${host}`;
  return same ? undefined : 'The request comes from a page of another origin.';
}
