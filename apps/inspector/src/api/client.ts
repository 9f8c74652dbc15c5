import type { Reads } from '@troupe/troupe/control-api';

export type Query = Record<string, string | number | undefined>;

const READ_TIMEOUT_MS = 15_000;
const WRITE_TIMEOUT_MS = 60_000;

const token = new URLSearchParams(location.search).get('token');

/** Whether the page is inside someone's own server, behind their login. `troupe inspect` gives it a token instead. */
export const MOUNTED = token === null;

/** The API lies under the page's own path, whether or not that ends in a slash. */
const base = location.origin + location.pathname.replace(/\/$/, '');

/** The server answered, and said no. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export const errorOf = (thrown: unknown): Error => (thrown instanceof Error ? thrown : new Error(String(thrown)));

async function request(route: string, query: Query, init: RequestInit): Promise<Response> {
  const given = Object.entries(query).flatMap(([key, value]) => (value === undefined ? [] : [[key, String(value)]]));
  const response = await fetch(`${base}${route}?${new URLSearchParams(given)}`, {
    ...init,
    cache: 'no-store',
    redirect: 'manual',
    headers: { accept: 'application/json', ...(!MOUNTED && { authorization: `Bearer ${token}` }), ...init.headers },
  });
  // A login that has run out may lead to its form, or answer with it.
  const isForm = response.ok && response.headers.get('content-type')?.startsWith('text/html');
  if (isForm || response.type === 'opaqueredirect') throw new Refusal(401, 'Your login has run out.');
  if (response.ok) return response;
  const body = await response.json().catch(() => undefined);
  throw new Refusal(response.status, body?.error?.message ?? `The server answered ${response.status}.`);
}

export async function read<Route extends keyof Reads>(
  route: Route,
  query: Query,
  signal: AbortSignal,
): Promise<Reads[Route]> {
  const bounded = AbortSignal.any([signal, AbortSignal.timeout(READ_TIMEOUT_MS)]);
  return (await request(route, query, { signal: bounded })).json();
}

export async function write(route: string, body: object): Promise<void> {
  const headers = { 'content-type': 'application/json' };
  const signal = AbortSignal.timeout(WRITE_TIMEOUT_MS);
  await request(route, {}, { method: 'POST', headers, body: JSON.stringify(body), signal });
}

/** Gives each JSON line of an answer to `take`, and resolves when the answer ends. */
export async function follow<Line>(route: string, query: Query, signal: AbortSignal, take: (line: Line) => void) {
  const { body } = await request(route, query, { signal });
  const reader = (body as NonNullable<typeof body>).pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const lines = (rest + piece.value).split('\n');
    rest = lines.pop() as string;
    for (const line of lines) if (line) take(JSON.parse(line));
  }
}
