// Logs for the incident tests, with a known story in them.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

export const START = Date.parse('2024-03-01T10:00:00Z');

export function logLine(second: number, level: string, message: string): string {
  const time = new Date(START + second * 1000).toISOString().replace('T', ' ').replace('.', ',').slice(0, -1);
  return `${time} ${level} [worker-${second % 7}] ${message}`;
}

/** Two hours with a steady error. A deploy at 11:00:00 is followed by 120 errors with stack traces in two minutes. */
export function shopLog(): string[] {
  const lines: string[] = [];
  for (let second = 0; second < 7200; second++) {
    if (second % 2 === 0) lines.push(logLine(second, 'INFO', `Served café order ${second} in ${second % 90} ms`));
    if (second % 45 === 0) lines.push(logLine(second, 'ERROR', `Avatar ${second} is missing`));
    if (second === 3600) lines.push(logLine(second, 'INFO', 'Deployed release 4.2.0'));
    if (second < 3660 || second >= 3780) continue;
    lines.push(
      logLine(second, 'ERROR', `Checkout ${second} failed`),
      'java.lang.IllegalStateException: no connection since 2024-03-01 09:00:00',
      '\tat shop.Checkout.run(Checkout.java:41)',
      'Caused by: java.net.ConnectException: Connection refused',
    );
  }
  return lines;
}

export function folderWith(files: Record<string, string | Buffer>): string {
  const folder = mkdtempSync(join(tmpdir(), 'incident-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}
