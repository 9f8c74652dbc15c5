import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { TOPICS } from '../src/book-report/lesson.js';
import { readAnswersFile } from '../src/book-report/students/answers-file.js';

const folder = mkdtempSync(join(tmpdir(), 'book-report-'));
afterAll(() => rmSync(folder, { recursive: true }));

function read(content: string | Uint8Array) {
  const path = join(folder, 'answers.txt');
  writeFileSync(path, content);
  return readAnswersFile(path);
}

const TEXTS = [
  'Meg is a girl who does not fit in at school and who misses her father.',
  'They travel to several planets, and the worst of them is called Camazotz.',
  'Charles Wallace is taken over by IT. Meg has to go back and fetch him.',
  'It is about how love can do the things that cleverness cannot do.',
  'I thought that Aunt Beast was the kindest creature I have read about.',
];
const CLEAN = TEXTS.map((text, index) => ({ topic: TOPICS[index], text }));
const wrapped = (text: string): string => text.replace(/(.{34,}?) /g, '$1\n');
const each = (shape: (text: string, place: number) => string, gap = '\n'): string =>
  TEXTS.map((text, index) => shape(text, index + 1)).join(gap);

test.each([
  ['one answer to a line', TEXTS.join('\n')],
  ['a byte order mark and CRLF', `\ufeff${TEXTS.join('\r\n')}\r\n`],
  ['bare carriage returns', TEXTS.join('\r')],
  ['blank lines and stray spaces', `\n\n${each((text) => `\t${text}  `, '\n \n\n')}\n\n`],
  ['one stray blank line', each((text, place) => (place === 2 ? `${text}\n` : text))],
  ['wrapped paragraphs', each(wrapped, '\n\n')],
  ['a sentence to a line in paragraphs', each((text) => text.replace('. ', '.\n'), '\n\n')],
  ['rules between answers', each(wrapped, '\n---\n')],
  ['numbers', each((text, place) => `${place}. ${text}`)],
  ['numbers and wrapped lines', each((text, place) => `(${place}) ${wrapped(text)}`)],
  ['numbers on lines of their own', each((text, place) => `Answer ${place}:\n\n${text}`)],
  ['colour codes from a terminal', each((text, place) => `\x1b[32m${place}. ${text}\x1b[0m`)],
  ['bullets', each((text) => `- ${wrapped(text)}`)],
  ['the names of the topics', each((text, place) => `${TOPICS[place - 1]}: ${text}`)],
])('a file with %s gives the same five answers', async (_what, content) => {
  expect(await read(content)).toEqual({ answers: CLEAN, headings: [] });
});

test.each([`# My report\n\n${TEXTS.join('\n')}`, `My report\n${each((text, place) => `${place}) ${text}`)}`])(
  'a title is set aside and its line is reported (%#)',
  async (content) => {
    expect(await read(content)).toEqual({ answers: CLEAN, headings: [1] });
  },
);

test.each([
  ['two lines', TEXTS.slice(0, 2).join('\n'), [0, 1]],
  ['two wrapped paragraphs', TEXTS.slice(0, 2).map(wrapped).join('\n\n'), [0, 1]],
  ['a skipped number and an empty one', `1. ${TEXTS[0]}\n2.\n4. ${TEXTS[3]}`, [0, 3]],
])('fewer answers than topics, as %s, go to the right topics', async (_what, content, indexes) => {
  expect((await read(content)).answers).toEqual(indexes.map((index) => CLEAN[index]));
});

test('lines typed without capitals or full stops stay apart', async () => {
  const typed = TEXTS.map((text) => text.toLowerCase().replace(/\.$/, ''));
  expect((await read(typed.join('\n'))).answers.map(({ text }) => text)).toEqual(typed);
});

test.each([
  ['nothing in it', ' \n\n', /holds no answers/],
  ['six answers', [...TEXTS, 'And one more.'].join('\n'), /Line 6 starts answer 6, but there are 5 topics/],
  ['one number twice', '1. One.\n2. Two.\n2. Three.', /Lines 2 and 3 both start answer 2/],
  ['wrapped answers with nothing between them', each(wrapped), /may or may not start an answer/],
  ['more than 64 KiB', 'a'.repeat(64 * 1024 + 1), /larger than 64 KiB/],
  ['binary data', new Uint8Array([80, 75, 3, 4, 0, 0]), /not UTF-8 text/],
  ['Latin-1 text', Buffer.from('Meg is naïve.', 'latin1'), /not UTF-8/],
  ['UTF-16 text', Buffer.from('\ufeffMeg is brave.', 'utf16le'), /not UTF-8/],
  ['rich text', '{\\rtf1\\ansi Meg is brave.}', /rich text/],
])('a file with %s is refused with the cause', async (_what, content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});

test('a directory and a missing file are each named for what they are', async () => {
  await expect(readAnswersFile(folder)).rejects.toThrow(/a folder, and not a file/);
  await expect(readAnswersFile(join(folder, 'absent.txt'))).rejects.toThrow(/absent\.txt: not found/);
});
