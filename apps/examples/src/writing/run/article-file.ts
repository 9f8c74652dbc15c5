import { access, constants, lstat, writeFile } from 'node:fs/promises';
import { dirname, join, parse } from 'node:path';
import { InputError } from '../../program/input-error.js';

/** Fails before any tokens are spent. */
export async function checkWritable(path: string): Promise<void> {
  const folder = dirname(path);
  try {
    if (parse(path).name === '' || (await lstat(path).catch(() => undefined))?.isDirectory()) throw new Error(path);
    await access(`${folder}/.`, constants.W_OK);
  } catch (cause) {
    throw new InputError(`Cannot write ${path}. Give --out a file's name, in a folder that you may write to.`, {
      cause,
    });
  }
}

/** Writes to `article.md`, or if that is taken to `article-2.md` and so on, and resolves with the path that it used. */
export async function writeNew(path: string, text: string): Promise<string> {
  const { dir, name, ext } = parse(path);
  for (let number = 1; ; number++) {
    const free = number === 1 ? path : join(dir, `${name}-${number}${ext}`);
    try {
      await writeFile(free, text, { flag: 'wx' });
      return free;
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      if (code !== 'EEXIST') throw new InputError(`Cannot write the article: ${message}`, { cause: error });
    }
  }
}
