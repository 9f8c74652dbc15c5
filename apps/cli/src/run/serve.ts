// `troupe run --a2a`. No token is on the command line, where other users could read it.
import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Team } from 'troupe';
import type { A2ACaller } from 'troupe/a2a';
import { EXIT, Failure } from '../failure.js';
import { readText } from '../input.js';

export interface ServeFlags {
  a2a?: string[];
  a2aPort?: number;
  a2aHost?: string;
  a2aUrl?: string;
  a2aCallers?: string;
  a2aTimeout?: number;
}

/** What is served, and what to tell the person who runs it. */
export interface Served {
  port: number;
  lines: string[];
}

const TOKEN_VARIABLE = 'TROUPE_A2A_TOKEN';
const EXAMPLE = 'Write it as { "acme": { "tokenEnv": "ACME_TOKEN", "role": "customer", "quota": { "tasks": 100 } } }.';

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export function checkServeFlags(flags: ServeFlags): void {
  const stray = Object.keys(flags).find((flag) => /^a2a./.test(flag));
  if (flags.a2a || !stray) return;
  throw new Failure(EXIT.usage, `--a2a-${stray.slice(3).toLowerCase()} needs --a2a, with the agents to serve.`);
}

/** `serveA2A` checks the rest. */
async function readCallers(file: string): Promise<Record<string, A2ACaller>> {
  const refusal = (why: string) =>
    new Failure(EXIT.notStarted, `The callers in ${file} cannot be read: ${why}`, EXAMPLE);
  const callers: unknown = await readText(file)
    .then(JSON.parse)
    .catch((error) => {
      // The parser's own message would quote the file, and a token with it.
      throw error instanceof SyntaxError
        ? refusal('it is not JSON.')
        : new Failure(EXIT.notStarted, error.message, EXAMPLE);
    });
  if (!isObject(callers)) throw refusal('it is not an object.');
  for (const [name, caller] of Object.entries(callers)) {
    if (!isObject(caller) || caller.tokenEnv === undefined) continue;
    if ('token' in caller) throw refusal(`"${name}" has both a token and a tokenEnv.`);
    caller.token = process.env[String(caller.tokenEnv)];
    if (!caller.token) throw refusal(`the variable that "${name}" has as its tokenEnv is not set.`);
    delete caller.tokenEnv;
  }
  return callers as Record<string, A2ACaller>;
}

/** It stays in the folder, so that callers outlast a restart as their tasks do. */
async function keptToken(file: string): Promise<string> {
  const kept = existsSync(file) && (await readFile(file, 'utf8')).trim();
  if (kept) return kept;
  const token = randomBytes(24).toString('base64url');
  await writeFile(file, `${token}\n`, { mode: 0o600 });
  return token;
}

export async function serve(team: Team, dir: string, flags: ServeFlags): Promise<Served | undefined> {
  const { a2a: agents, a2aPort: port, a2aHost: host, a2aUrl: url, a2aCallers, a2aTimeout: timeoutMs } = flags;
  if (!agents) return undefined;
  const { serveA2A } = await import('troupe/a2a');
  const callers = a2aCallers === undefined ? undefined : await readCallers(a2aCallers);
  const given = process.env[TOKEN_VARIABLE] || undefined;
  const tokenFile = given || callers ? undefined : join(dir, 'a2a.token');
  const token = tokenFile ? await keptToken(tokenFile) : given;
  const server = await serveA2A(team, { agents, token, callers, port, host, url, timeoutMs });
  const lines = agents.map((agent) => `"${agent}" is served over A2A at ${server.urlOf(agent)}`);
  if (url) lines.push(`The A2A server itself listens on port ${server.port}.`);
  if (tokenFile) lines.push(`Callers send the bearer token in ${tokenFile}`);
  return { port: server.port, lines };
}
