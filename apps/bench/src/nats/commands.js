// @ts-check
import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const TEAM_FILE = fileURLToPath(new URL('team.js', import.meta.url));
const CLI = fileURLToPath(new URL('dist/cli.js', import.meta.resolve('troupe/package.json')));

/**
 * Runs `troupe COMMAND` on the team's file, until this process ends.
 * @param {string} command
 * @param {string[]} flags
 */
export function troupe(command, ...flags) {
  const child = spawn(process.execPath, [CLI, command, TEAM_FILE, ...flags]);
  process.once('exit', () => child.kill('SIGKILL'));
  let output = '';
  const streams = [child.stdout, child.stderr];
  for (const stream of streams) stream.on('data', (text) => (output += text));
  /** @type {(words: string) => Promise<void>} */
  const says = (words) =>
    new Promise((resolve, reject) => {
      const look = () => output.includes(words) && resolve();
      for (const stream of streams) stream.on('data', look);
      child.once('close', () => reject(new Error(`troupe ${command} ended before it said "${words}". ${output}`)));
      look();
    });
  return { says, kill: () => child.kill('SIGKILL') };
}
