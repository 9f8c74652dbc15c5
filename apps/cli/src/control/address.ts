import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { EXIT, Failure } from '../failure.js';

/** What `control.json` holds. */
export interface Address {
  url: string;
  token: string;
  /** What the user gave in its place, if anything. */
  given?: Credentials;
}

export interface Credentials {
  url?: string;
  token?: string;
}

const isToken = (token: unknown): token is string => typeof token === 'string' && /^[\w.~+/-]+=*$/.test(token);

let given: Credentials | undefined;

/** Has every call of this process send this token, and go to this URL if there is one. */
export function useCredentials({ url, token }: Credentials): void {
  if (url && !(URL.canParse(url) && new URL(url).protocol === 'http:')) {
    throw new Failure(EXIT.usage, '--url takes the address of a control API, such as http://127.0.0.1:7070.');
  }
  if (url && !token) throw new Failure(EXIT.usage, '--url needs a token, in TROUPE_TOKEN.');
  if (token && !isToken(token.trim())) throw new Failure(EXIT.usage, 'What TROUPE_TOKEN holds is not a token.');
  given = token ? { url, token: token.trim() } : undefined;
}

export const givenCredentials = (): Credentials => given ?? {};

/** Whether the team is named by its URL, so that the folder says nothing of it. */
export const isElsewhere = (): boolean => Boolean(given?.url);

/** Checked without zod, whose loading would be a large part of a command's time. */
function parseAddress(text: string): Address | undefined {
  try {
    const { url, token }: Record<string, unknown> = JSON.parse(text.trim());
    if (typeof url !== 'string' || new URL(url).protocol !== 'http:') return undefined;
    return isToken(token) ? { url, token } : undefined;
  } catch {
    return undefined;
  }
}

export function noTeam(dir: string, why?: string): Failure {
  const hint = 'Start one with "troupe run FILE", or name its folder with --dir.';
  return new Failure(EXIT.noTeam, `No team is running in ${dir}${why ? `: ${why}` : ''}.`, hint);
}

/** What `control.json` in `dir` holds. */
export async function readControlFile(dir: string): Promise<Address> {
  const file = join(dir, 'control.json');
  const text = await readFile(file, 'utf8').catch(({ code, message }: NodeJS.ErrnoException) => {
    if (code === 'ENOENT' || code === 'ENOTDIR') throw noTeam(dir);
    throw new Failure(EXIT.noTeam, `Could not read ${file}: ${message}`);
  });
  const address = parseAddress(text);
  if (address) return address;
  const hint = 'End the team if it still runs. "troupe run FILE" writes a new one.';
  throw new Failure(EXIT.noTeam, `${file} is damaged: it should hold the team's url and token.`, hint);
}

/** Where to call the team, and with which token. */
export async function readAddress(dir: string): Promise<Address> {
  if (!given?.token) return readControlFile(dir);
  return { url: given.url || (await readControlFile(dir)).url, token: given.token, given };
}
