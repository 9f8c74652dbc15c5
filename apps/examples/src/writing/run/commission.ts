import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { z } from 'zod';
import { userPath } from '../../program/command-line.js';
import { InputError } from '../../program/input-error.js';
import { causeOf } from '../../program/text-file.js';
import { squeeze } from '../rules/passages.js';

export const SAMPLE = {
  folder: fileURLToPath(new URL('../sample', import.meta.url)),
  topic: 'street trees and summer heat',
};

const FILE = 'commission.json';
const MAX_TOPIC_CHARS = 300;

const schema = z.object({ folder: z.string(), topic: z.string(), model: z.string().optional() });

/** What is to be written, from what, and by which model. It stays the same for as long as a `--dir` does. */
export type Commission = z.infer<typeof schema>;

async function keptIn(dir: string): Promise<Commission | undefined> {
  try {
    return schema.parse(JSON.parse(await readFile(join(dir, FILE), 'utf8')));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw new InputError(`Cannot use ${join(dir, FILE)}: ${causeOf(error)}. Give another --dir.`, { cause: error });
  }
}

function fresh({ folder, topic = folder === undefined ? SAMPLE.topic : '', model }: Partial<Commission>): Commission {
  if (topic === '') throw new InputError('Say what the article is about, as in --topic "street trees".');
  if (topic.length > MAX_TOPIC_CHARS) throw new InputError(`--topic takes up to ${MAX_TOPIC_CHARS} characters.`);
  return { folder: folder ?? SAMPLE.folder, topic, model };
}

/** What the flags ask for, or what `dir` holds, if they do not contradict that. */
export async function commissionOf(flags: Partial<Commission>, dir: string | undefined): Promise<Commission> {
  const { model } = flags;
  const folder = flags.folder === undefined ? undefined : userPath(flags.folder);
  const topic = flags.topic === undefined ? undefined : squeeze(flags.topic);
  const kept = dir === undefined ? undefined : await keptIn(dir);
  if (!kept) return fresh({ folder, topic, model });
  if ((folder ?? kept.folder) !== kept.folder || (topic ?? kept.topic) !== kept.topic) {
    throw new InputError(
      `${dir} holds the work on “${kept.topic}” from ${kept.folder}. For another, give a new --dir.`,
    );
  }
  if (model === kept.model) return kept;
  const fix = kept.model ? `Give --model ${kept.model}` : 'Leave out --model';
  throw new InputError(
    `The work in ${dir} began on ${kept.model ?? 'the scripted model'}. ${fix}, or give a new --dir.`,
  );
}

export async function keep(commission: Commission, dir: string): Promise<void> {
  if (await keptIn(dir)) return;
  try {
    await mkdir(dir, { recursive: true, mode: 0o700 });
    await writeFile(join(dir, FILE), JSON.stringify(commission), { flag: 'wx', flush: true });
  } catch (error) {
    throw new InputError(`Cannot keep the work in ${dir}: ${(error as Error).message}`, { cause: error });
  }
}
