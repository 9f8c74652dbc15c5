import type { Line } from './line.js';
import { render } from './output.js';

const ENTER = '\x1b[?1049h\x1b[?25l';
const LEAVE = '\x1b[?25h\x1b[?1049l';
const QUITS = new Set(['q', 'Q', '\x03', '\x04', '\x1b']);
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export type Frame = (width: number, height: number) => Line[];

/** Takes over the terminal while `use` runs, and gives it back as it was. `quit` is aborted by q or a signal. */
export async function onFullScreen(use: (show: (frame: Frame) => void, quit: AbortSignal) => Promise<void>) {
  const { stdin, stdout } = process;
  const over = new AbortController();
  const quit = () => over.abort();
  const onKey = (key: Buffer) => QUITS.has(key.toString()) && quit();
  let current: Frame = () => [];
  function draw(): void {
    const [width, height] = [stdout.columns || 80, stdout.rows || 24];
    const lines = current(width, height).slice(0, height);
    // Erasing after a line that fills the width would take its last character.
    stdout.write(`\x1b[H${lines.map((line) => `\x1b[2K${render(line)}`).join('\r\n')}`);
    if (lines.length < height) stdout.write('\r\n\x1b[J');
  }
  for (const signal of SIGNALS) process.on(signal, quit);
  if (stdin.isTTY) stdin.setRawMode(true).on('data', onKey);
  stdout.on('resize', draw).write(ENTER);
  try {
    await use((frame) => {
      current = frame;
      draw();
    }, over.signal);
  } finally {
    stdout.off('resize', draw).write(LEAVE);
    if (stdin.isTTY) stdin.setRawMode(false).off('data', onKey).pause();
    for (const signal of SIGNALS) process.off(signal, quit);
  }
}
