import stringWidth from 'fast-string-width';
import { expect, test } from 'vitest';
import { type Line, spansOf, textOf, wrap } from '../src/terminal/line.js';
import { table } from '../src/terminal/table.js';
import { topView } from '../src/views/top.js';
import { toRun } from '../src/views/words.js';

const plain = (lines: Line[]) => lines.map((line) => spansOf(line).map(textOf).join('').trimEnd());

test('columns line up under wide characters', () => {
  expect(
    plain(
      table(
        [
          ['水獭', 'a'],
          ['otter', 'b'],
        ],
        80,
      ),
    ),
  ).toEqual(['水獭   a', 'otter  b']);
});

test.each([10, 30, 50])('nothing is wider than a terminal of %i columns', (width) => {
  const long = '水獭 🎭 otter\u001b '.repeat(20);
  const lines = plain([...table([[long, 'running', long]], width), ...wrap('', long, width)]);
  expect(Math.max(...lines.map((line) => stringWidth(line)))).toBeLessThanOrEqual(width);
});

test('top fits a thousand agents on one screen, with the busiest first', () => {
  const idle = { status: 'running', restarts: 0, mailbox: 0, thread: 1, supervisor: 't', role: null } as const;
  const agents = Array.from({ length: 1000 }, (_, index) => ({ ...idle, name: `agent-${index}` }));
  const threads = [{ thread: 1, agents: 1000, busy: 1, by: [{ agent: 'agent-700', share: 1 }] }];
  const lines = plain(
    topView({ team: 't', agents, load: { ms: 1, eventsPerSecond: 0, memory: 0, cpu: 1, threads } }, 80, 20),
  );
  expect(lines).toHaveLength(20);
  expect(lines[7]).toMatch(/^agent-700 +running +100%/);
  expect(lines.at(-1)).toBe('… and 988 more');
});

test('an option that an agent chose cannot pass for a flag', () => {
  const command = toRun({ width: 80, now: 0, flags: [] }, 'decide', ['id', '--dir=x'], ['--by', 'dana']);
  expect(plain([command])).toEqual(['$ troupe decide --by dana -- id --dir=x']);
});
