// As much of `node:fs` as the black box and the flight recorder use. A file's descriptor is its path.
import { basename, dirname } from 'node:path';
import { world } from '../world/world.js';

export const existsSync = (path: string): boolean => world.files.has(path);
export const readFileSync = (path: string): string | undefined => world.files.get(path);
export const openSync = (path: string): string => path;
export const mkdirSync = (path: string): void => writeSync(path, '');

export function readdirSync(folder: string): string[] {
  return [...world.files.keys()].filter((path) => dirname(path) === folder).map((path) => basename(path));
}

export function writeSync(path: string, text: string): void {
  if (world.thread.alive) world.files.set(path, text);
}

export function rmSync(gone: string): void {
  if (!world.thread.alive) return;
  for (const path of world.files.keys()) if (path === gone || dirname(path) === gone) world.files.delete(path);
}
