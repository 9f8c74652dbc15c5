import { existsSync, statfsSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const TMPFS = 0x01021994;
const RAMFS = 0x858458f6;

/** Many Linux systems keep `/tmp` in memory, where a sync costs nothing and would flatter the synced journal. */
export function scratchRoot(): string {
  const onDisk = (folder: string): boolean => existsSync(folder) && ![TMPFS, RAMFS].includes(statfsSync(folder).type);
  const root = [tmpdir(), '/var/tmp'].find(onDisk);
  if (root === undefined) throw new Error(`${tmpdir()} is not a folder on a disk. Set TMPDIR to one that is.`);
  return root;
}

export async function withScratch<Value>(work: (dir: string) => Promise<Value>): Promise<Value> {
  const dir = await mkdtemp(join(scratchRoot(), 'troupe-bench-'));
  try {
    return await work(dir);
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}
