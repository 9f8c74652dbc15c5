import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { TroupeError } from '@troupe/core';

export interface Page {
  html: string;
  /** Its Content-Security-Policy. */
  policy: string;
}

const NOTHING_ALLOWED = "default-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/** For every answer that may reach a browser. `no-transform` keeps compression from holding back a stream's lines. */
export const GUARD_HEADERS = new Map([
  ['content-security-policy', NOTHING_ALLOWED],
  ['referrer-policy', 'no-referrer'],
  ['x-content-type-options', 'nosniff'],
  ['cross-origin-resource-policy', 'same-origin'],
  ['cache-control', 'no-store, no-transform'],
]);

/** Lets the page run the scripts and styles that it holds, and no others, and talk only to where it came from. */
export function pageOf(html: string, ...directives: string[]): Page {
  const hashes = { script: [] as string[], style: [] as string[] };
  for (const [, tag, text = ''] of html.matchAll(/<(script|style)\b[^>]*>(.*?)<\/\1\s*>/gs)) {
    // A browser hashes the text as its parser leaves it.
    const parsed = text.replace(/\r\n?/g, '\n').replaceAll('\0', '\uFFFD');
    hashes[tag as keyof typeof hashes].push(`'sha256-${createHash('sha256').update(parsed).digest('base64')}'`);
  }
  const inline = Object.entries(hashes).map(([tag, each]) => `${tag}-src ${each.join(' ') || "'none'"}`);
  return {
    html,
    policy: [NOTHING_ALLOWED, ...inline, "connect-src 'self'", 'img-src data:', ...directives].join('; '),
  };
}

/** The bundle is flat, so the web app lies beside this code. */
export async function inspectorPage(): Promise<Page> {
  const file = fileURLToPath(new URL('inspector.html', import.meta.url));
  const html = await readFile(file, 'utf8').catch((cause: Error) => {
    const message = `Could not read the inspector's page: ${cause.message}. Install troupe again.`;
    throw new TroupeError('SERVE_FAILED', message, { cause });
  });
  return pageOf(html, 'font-src data:', 'worker-src blob:');
}
