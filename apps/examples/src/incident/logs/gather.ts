// From the paths that the user gave to the logs that can be read, and the reasons for the rest.
import { readdir, realpath, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { InputError } from '../../program/input-error.js';
import { entryOf } from '../rules/entry.js';
import type { LogFile } from '../rules/parts.js';
import { linesOf } from './lines.js';

export interface Gathered {
  files: LogFile[];
  skipped: { name: string; reason: string }[];
}

interface Options {
  /** The folder that the paths start from. */
  base: string;
  offset: string;
  year?: number;
}

const DAY_MS = 86_400_000;
const SAMPLE_BATCHES = 16;

function reasonOf(sample: string): string {
  if (sample === '') return 'it is empty';
  if (sample.includes('\0')) return 'it is binary or UTF-16; save it as UTF-8 text, plain or .gz';
  if (/^(\{|\[\s*(\{|$))/.test(sample)) return 'JSON must be one object to a line, with a "time" or "timestamp"';
  const forms = '2024-03-01 12:00:00, Mar  1 12:00:00 or 01/Mar/2024:12:00:00';
  return `no line near its start has a timestamp such as ${forms}. It begins "${sample.slice(0, 60)}"`;
}

async function whyUnreadable(file: LogFile): Promise<string | undefined> {
  let sample = '';
  let batches = 0;
  for await (const batch of linesOf(file)) {
    const [first] = batch;
    const loneCR = first?.number === 1 && batch.length === 1 && first.text.includes('\r');
    if (loneCR) return "its lines end in CR alone, which tr '\\r' '\\n' converts";
    if (batch.some(({ text }) => entryOf(text, file.calendar))) return undefined;
    sample ||= batch.find(({ text }) => text !== '')?.text ?? '';
    if (sample !== '' && ++batches === SAMPLE_BATCHES) break;
  }
  return reasonOf(sample);
}

export async function gather(names: readonly string[], { base, offset, year }: Options): Promise<Gathered> {
  const found: Gathered = { files: [], skipped: [] };
  const seen = new Set<string>();

  async function take(name: string): Promise<string | undefined> {
    const path = await realpath(resolve(base, name));
    if (seen.has(path)) return undefined;
    seen.add(path);
    const stats = await stat(path);
    if (stats.isDirectory()) {
      for (const child of (await readdir(path)).sort()) if (!child.startsWith('.')) await visit(join(name, child));
      return undefined;
    }
    if (!stats.isFile()) return 'it is not a plain file; cited lines are read twice, so save it to one';
    const notAfter = year ? Date.parse(`${year}-12-31T23:59:59.999${offset}`) : stats.mtimeMs + DAY_MS;
    const file = { path, name, bytes: stats.size, gzip: /\.gz$/i.test(name), calendar: { offset, notAfter } };
    const reason = await whyUnreadable(file);
    if (!reason) found.files.push(file);
    return reason;
  }

  async function visit(name: string): Promise<void> {
    const reason = await take(name).catch(({ code, message }: NodeJS.ErrnoException) => {
      if (code === 'ENOENT' && names.includes(name)) throw new InputError(`There is no file or folder "${name}".`);
      return message;
    });
    if (reason) found.skipped.push({ name, reason });
  }

  for (const name of names) await visit(name);
  if (found.files.length > 0) return found;
  const reasons = found.skipped.slice(0, 5).map(({ name, reason }) => `${name}: ${reason}.`);
  throw new InputError(`There is no log to read. ${reasons.join(' ') || 'The folder has no files.'}`);
}
