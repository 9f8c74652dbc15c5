import { mkdtempSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { readJson, readText } from '../src/input.js';

const folder = mkdtempSync(join(tmpdir(), 'troupe-input-'));
const file = join(folder, 'Zoë’s data.json');
afterAll(() => rmSync(folder, { recursive: true }));

test('UTF-16 is refused with the cause, and without its byte order mark it is no JSON', async () => {
  writeFileSync(file, Buffer.from('\ufeff{}', 'utf16le'));
  await expect(readText(file)).rejects.toThrow(/not UTF-8 text/);
  writeFileSync(file, Buffer.from('{}', 'utf16le'));
  await expect(readJson(undefined, file)).rejects.toThrow(/is not JSON/);
});

test('a file of any size is refused once its first 64 MiB are read', async () => {
  writeFileSync(file, '');
  truncateSync(file, 2 ** 33);
  await expect(readText(file)).rejects.toThrow(/larger than 64 MiB/);
});

test.each([
  ['{"id": 9007199254740993}', '9007199254740993'],
  ['["9007199254740992", -9007199254740993]', '-9007199254740993'],
  ['["a\\\\", 1e999]', '1e999'],
])('%s is refused, naming the number that would change', async (json, number) => {
  await expect(readJson(json, undefined)).rejects.toThrow(`too large: ${number}.`);
});

test.each(['[6.02e23, 9007199254740992, 0.12345678901234567891]', '"say \\" 12345678901234567891"'])(
  '%s is read',
  async (json) => expect(await readJson(json, undefined)).toEqual(JSON.parse(json)),
);
