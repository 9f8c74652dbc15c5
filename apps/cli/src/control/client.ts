import { type IncomingMessage, request } from 'node:http';
import { text } from 'node:stream/consumers';
import type { ErrorCode } from 'troupe';
import { EXIT, type ExitCode, Failure } from '../failure.js';
import { type Address, noTeam, readAddress } from './address.js';

/** How long a team has for what it should answer at once. */
export const ANSWER_MS = 10_000;

const EXIT_FOR: Partial<Record<ErrorCode, ExitCode>> = {
  INVALID_EVENT: EXIT.usage,
  INVALID_OPTIONS: EXIT.usage,
  TEAM_CLOSED: EXIT.noTeam,
  UNKNOWN_AGENT: EXIT.unknownAgent,
  ASK_TIMEOUT: EXIT.timeout,
};

interface Call {
  /** With a body the call is a POST, and without one a GET. */
  body?: object;
  waitMs?: number;
}

interface Answer {
  status: number | undefined;
  json: string;
}

interface Refusal {
  error?: { code?: ErrorCode; message?: unknown };
}

/** Not `fetch`, which gives up on any answer after five minutes, refuses some ports, and is slow to load. */
async function exchange({ url, token }: Address, route: string, { body }: Call, signal: AbortSignal): Promise<Answer> {
  const method = body ? 'POST' : 'GET';
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    request(new URL(route, url), { method, headers, signal, agent: false }, resolve)
      .on('error', reject)
      .end(body && JSON.stringify(body));
  });
  return { status: response.statusCode, json: await text(response) };
}

function stranger(dir: string, { url }: Address): Failure {
  return noTeam(dir, `control.json is stale, and something else answers at ${url}`);
}

function parseObject(json: string): object | undefined {
  try {
    const value: unknown = JSON.parse(json);
    return typeof value === 'object' && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Calls a route of the team that runs in `dir`. Whatever goes wrong is thrown as a `Failure`. */
export async function callTeam<Result>(dir: string, route: string, call: Call = {}): Promise<Result> {
  const address = await readAddress(dir);
  const { waitMs = ANSWER_MS } = call;
  const deadline = AbortSignal.timeout(waitMs);
  const { status, json } = await exchange(address, route, call, deadline).catch((error: NodeJS.ErrnoException) => {
    const effect = call.body && 'The command may still have taken effect.';
    if (deadline.aborted) {
      throw new Failure(EXIT.timeout, `The team in ${dir} did not answer within ${waitMs / 1000} s.`, effect);
    }
    if (error.code === 'ECONNREFUSED') throw noTeam(dir, 'control.json is stale, left by one that did not close');
    if (error.code?.startsWith('HPE_')) throw stranger(dir, address);
    throw new Failure(EXIT.noTeam, `Lost the connection to the team in ${dir}: ${error.message}.`, effect);
  });
  const answer = parseObject(json);
  if (status === 200 && answer) return answer as Result;
  const { code, message } = (answer as Refusal | undefined)?.error ?? {};
  if (status === 401 || !code || typeof message !== 'string') throw stranger(dir, address);
  // The team's advice names the option as code would give it.
  const worded = code === 'ASK_TIMEOUT' ? message.replace(/timeoutMs\.$/, '--timeout.') : message;
  throw new Failure(EXIT_FOR[code] ?? EXIT.failed, worded);
}
