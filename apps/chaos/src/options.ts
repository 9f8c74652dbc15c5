import { InvalidArgumentError, Option } from 'commander';
import type { Plant } from './stage.js';

export function atLeast(least: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${least}.`);
  };
}

export const plantOption = (plants: Record<string, Plant>): Option =>
  new Option('--plant <name>', 'put a bug into a copy of the package, so that the run must fail').choices(
    Object.keys(plants),
  );

/** Aborted by Ctrl-C or SIGTERM, so that a run can end its team and remove its folder. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM']) process.on(name, () => controller.abort(new Error(`Ended by ${name}.`)));
  return controller.signal;
}
