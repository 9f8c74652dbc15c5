// Errors and log lines reach the journal, and servers and libraries repeat in them what they were given.
import { unescape as decode } from 'node:querystring';
import { type HttpAddress, isHttp, type McpAddress } from './server.js';

/** A shorter value, such as `1`, is hidden only where it stands alone, or no message could be read. */
const MIN_INNER_CHARS = 6;

export type Hide = (text: string) => string;

/** The credentials in a URL, as the token of Basic authentication. */
export function basicToken({ username, password }: URL): string | undefined {
  if (!username && !password) return undefined;
  return Buffer.from(`${decode(username)}:${decode(password)}`).toString('base64');
}

function httpSecrets({ url, headers = {} }: HttpAddress): string[] {
  // A server that refuses "Bearer abc" is likely to quote "abc".
  const ofHeaders = Object.values(headers).flatMap((value) => [value, value.trim().replace(/^\S+\s+/, '')]);
  if (!URL.canParse(url)) return [...ofHeaders, url];
  const parsed = new URL(url);
  const query = parsed.search.slice(1);
  const written = [parsed.username, parsed.password, query, ...query.split('&').map((it) => it.replace(/^.*?=/, ''))];
  const decoded = [...written.map((it) => decode(it)), ...parsed.searchParams.values()];
  return [...ofHeaders, ...written, ...decoded, basicToken(parsed) ?? ''];
}

const spellingsOf = (secret: string): string[] => [
  ...[secret, ...secret.split('\n')].map((part) => part.trim()),
  JSON.stringify(secret.trim()).slice(1, -1),
  encodeURIComponent(secret.trim().toWellFormed()),
];

function patternOf(secret: string): string {
  const literal = secret.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return secret.length < MIN_INNER_CHARS ? `(?<![a-zA-Z0-9])${literal}(?![a-zA-Z0-9])` : literal;
}

/** Hides the values of `env` and `headers`, and a URL's credentials and query. Hide first and cut afterwards. */
export function hiderFor(address: McpAddress): Hide {
  const values = isHttp(address) ? httpSecrets(address) : Object.values(address.env ?? {});
  const secrets = [...new Set(values.flatMap(spellingsOf))].filter(Boolean).sort((a, b) => b.length - a.length);
  if (secrets.length === 0) return (text) => text;
  const pattern = new RegExp(secrets.map(patternOf).join('|'), 'g');
  return (text) => text.replace(pattern, '[hidden]');
}
