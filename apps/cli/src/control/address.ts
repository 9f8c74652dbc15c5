import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { EXIT, Failure } from '../failure.js';

/** What `control.json` holds. */
export interface Address {
  url: string;
  token: string;
}

/** Checked without zod, whose loading would be a large part of a command's time. */
function parseAddress(text: string): Address | undefined {
  try {
    const { url, token }: Record<string, unknown> = JSON.parse(text);
    if (typeof url !== 'string' || new URL(url).protocol !== 'http:') return undefined;
    return typeof token === 'string' && /^[!-~]+$/.test(token) ? { url, token } : undefined;
  } catch {
    return undefined;
  }
}

export function noTeam(dir: string, why?: string): Failure {
  const hint = 'Start one with "troupe run FILE", or name its folder with --dir.';
  return new Failure(EXIT.noTeam, `No team is running in ${dir}${why ? `: ${why}` : ''}.`, hint);
}

export async function readAddress(dir: string): Promise<Address> {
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
