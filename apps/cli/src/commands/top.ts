import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { dirOf, wait } from '../arguments.js';
import { isAway } from '../control/follow.js';
import { live, type Read } from '../control/reader.js';
import { examples } from '../help.js';
import { show } from '../show.js';
import { clip, dim, toned, wrap } from '../terminal/line.js';
import { onFullScreen } from '../terminal/screen.js';
import { type Sample, topView } from '../views/top.js';

/** Short, so that the first frame is soon there. */
const FIRST_MS = 100;

async function sample(read: Read, ms: number): Promise<Sample> {
  const [{ name }, load] = await Promise.all([read('/v1/team'), read('/v1/load', { ms })]);
  return { team: name, load, agents: await read('/v1/agents') };
}

async function watchLoad(dir: string, ms: number): Promise<void> {
  let latest: Sample | Error = await sample(live(dir), FIRST_MS);
  await onFullScreen(async (draw, quit) => {
    while (!quit.aborted) {
      const shown = latest;
      draw((width, height) => [
        ...(shown instanceof Error
          ? wrap('', toned('yellow', `${shown.message} Waiting for it.`), width)
          : topView(shown, width, height - 2)),
        '',
        clip(dim('q quits'), width),
      ]);
      latest = await sample(live(dir, quit), ms).catch(async (error: Error) => {
        if (!isAway(error)) throw error;
        await sleep(ms, undefined, { signal: quit }).catch(() => {});
        return error;
      });
    }
  });
}

export function addTop(program: Command): void {
  program
    .command('top')
    .description('watch who keeps each thread busy')
    .option('--interval <time>', 'how long a sample lasts (default: 1s, or 100ms for a single one)', wait('50ms', '5s'))
    .option('--once', 'print one sample, as happens in a pipe')
    .option('--json', 'print one sample as JSON')
    .addHelpText('after', examples('troupe top', 'troupe top --once --interval 5s'))
    .action(async ({ interval, once, json }: { interval?: number; once?: true; json?: true }, command: Command) => {
      const dir = dirOf(command);
      if (process.stdout.isTTY && process.env.TERM !== 'dumb' && !once && !json)
        return watchLoad(dir, interval ?? 1000);
      const taken = await sample(live(dir), interval ?? FIRST_MS);
      show(command, taken, (data, { width }) => topView(data, width, Number.POSITIVE_INFINITY));
    });
}
