import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readLibrary } from '../src/writing/library/folder.js';
import { findingsOn } from '../src/writing/rules/check.js';
import { choiceOf } from '../src/writing/rules/choice.js';
import { MARK, markdownOf } from '../src/writing/rules/markdown.js';
import { passagesOf } from '../src/writing/rules/passages.js';
import { search } from '../src/writing/rules/search.js';

const split = (name: string, text: string) =>
  passagesOf(name, text).map(({ source, heading, text }) => `${source} | ${heading} | ${text}`);

test.each([
  ['wrapped lines', 'One\ntwo.\n\nThree.', ['a.md:1-2 | a.md | One two.', 'a.md:4 | a.md | Three.']],
  ['CRLF and CR', '# Hives\r\n\r\nOne.\r\rTwo.', ['a.md:3 | Hives | One.', 'a.md:5 | Hives | Two.']],
  ['an underlined heading', 'Hives\n=====\nOne.', ['a.md:3 | Hives | One.']],
  ['a list', '- One\n  more\n2. Two', ['a.md:1-2 | a.md | One more', 'a.md:3 | a.md | Two']],
  ['a table', '| a |\n| - |\n| 1 |', ['a.md:1 | a.md | | a |', 'a.md:3 | a.md | | 1 |']],
  ['front matter', '---\ntitle: Hives\n---\nOne.', ['a.md:4 | a.md | One.']],
  ['fenced code', '```sh\n# not a heading\n```\nOne.', ['a.md:4 | a.md | One.']],
])('passages keep their lines through %s', (_, text, passages) => {
  expect(split('a.md', text)).toEqual(passages);
});

test('a very long line is cut between words, and loses none', () => {
  const line = Array.from({ length: 1000 }, (_, at) => `word${at}`).join(' ');
  const pieces = passagesOf('a.txt', line).map(({ text }) => text);
  expect(pieces.join(' ')).toBe(line);
  expect(Math.max(...pieces.map(({ length }) => length))).toBeLessThanOrEqual(1500);
});

test.each([
  ['the queens', ['a.md:5']],
  ['bees swarm', ['a.md:7', 'a.md:3', 'a.md:5']],
  ['蜂蜜', ['a.md:9']],
  ['the', []],
])('a search for "%s" finds the best passages first', (query, sources) => {
  const passages = passagesOf(
    'a.md',
    '# Notes\n\nThe bees fly.\n\nA queen bee lays.\n\nBees swarm.\n\n今年の蜂蜜は甘い。',
  );
  expect(search(passages, query).map(({ source }) => source)).toEqual(sources);
});

const prices = passagesOf('a.md', 'A hive costs 850 pounds, and it’s cedar.\n\nA suit costs 40.');
const cite = (quote: string, source = 'a.md:1') => [{ source, quote }];

test.each([
  ['A hive is 850 pounds.', cite("850  pounds, and IT'S cedar"), undefined],
  ['They say “it’s cedar.”', cite('cedar'), undefined],
  ['Hives are dear.', [], 'cites no source'],
  ['Hives are dear.', cite('hive', 'b.md:1'), 'cites b.md:1, which is no passage'],
  ['Hives are dear.', cite('A suit costs'), 'which is not in a.md:1'],
  ['Hives are dear.', cite('50 pounds'), 'which is not in a.md:1'],
  ['Hives are dear.', cite(' '), 'which is not in a.md:1'],
  ['A hive is 40 pounds.', cite('A hive costs'), 'gives the figure 40'],
  ['They call it "a bargain".', cite('A hive costs'), 'puts “a bargain” in quotation marks'],
])('the check of %j with %j finds: %s', (text, citations, fault) => {
  const findings = findingsOn({ title: 'Hives', lead: { text, citations }, sections: [] }, prices);
  expect(findings).toEqual(fault ? [expect.stringContaining(fault)] : []);
});

test('what a document says cannot become markup or an escape sequence in the article', () => {
  const lead = { text: '# ![x](y) <b>\u001b[2J', citations: cite('[^9]') };
  expect(markdownOf({ title: 'Hives', lead, sections: [] }, []).split('\n\n').slice(2)).toEqual([
    '\\# !\\[x\\](y) \\<b>\ufffd\\[2J[^1]',
    '[^1]: a.md:1: “\\[^9\\]”\n',
  ]);
});

test.each([
  [' 2 ', 'Retry'],
  ['retry', 'Retry'],
  ['0', undefined],
  ['3', undefined],
  ['', undefined],
])('the answer %j chooses %s', (answer, choice) => {
  expect(choiceOf(answer, ['Accept', 'Retry'])).toBe(choice);
});

test('the reader takes text and Markdown, follows no link, and says why it skipped the rest', async () => {
  const root = mkdtempSync(join(tmpdir(), 'troupe-library-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const folder = join(root, 'notes');
  mkdirSync(join(folder, 'old'), { recursive: true });
  const files = {
    '../private.md': 'Private.',
    '.hidden.md': 'Hidden.',
    'A.TXT': '\ufeffOne.',
    'article.md': `${MARK}\n\nOurs.`,
    'big.txt': 'word '.repeat(300_000),
    'empty.md': '# Only a heading',
    'latin.txt': Buffer.from('café', 'latin1'),
    'old/b.md': 'Two.',
    'scan.pdf': '%PDF',
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  symlinkSync(join(root, 'private.md'), join(folder, 'link.md'));
  symlinkSync(root, join(folder, 'up'));

  const { passages, skipped } = await readLibrary(folder);
  expect(passages.map(({ source, text }) => `${source} ${text}`)).toEqual(['A.TXT:1 One.', 'old/b.md:1 Two.']);
  expect(skipped.map(({ name, why }) => `${name}: ${why}`)).toEqual([
    '.hidden.md: hidden',
    'article.md: an article by this team',
    'big.txt: larger than 1 MiB',
    'empty.md: no prose in it',
    'latin.txt: not UTF-8 text; save it as that',
    'link.md: a link, which could lead out of the folder',
    'scan.pdf: not a text or Markdown file',
    'up: a link, which could lead out of the folder',
  ]);
});
