import { scriptedModel } from 'troupe/testing';
import { z } from 'zod';
import { alternate, ROUNDS, Side } from '../rounds.js';
import { figure, type Result, type Settings, type Unit, verdict } from '../scenario.js';
import { withScratch } from '../scratch.js';
import { node, runTrial } from '../trial.js';

const CALL_MS = 500;

const sample = z.object({ first: z.number(), second: z.number(), megabytes: z.number() });

type Sample = z.infer<typeof sample>;

export async function models({ rounds = ROUNDS }: Settings): Promise<Result> {
  const model = await scriptedModel(({ agent }) => ({ text: `Noted by ${agent}.`, delayMs: CALL_MS }));
  const { baseURL, apiKey } = model.anthropic;
  const trial = new URL('troupe-trial.js', import.meta.url);
  const side = new Side('200 Claude agents', () =>
    withScratch((dir) => runTrial(node(trial, dir, baseURL, apiKey), sample)),
  );
  await alternate(rounds, [side]).finally(() => model.close());

  const of = (label: string, unit: Unit, key: keyof Sample) =>
    figure(
      label,
      unit,
      side.samples.map((each) => each[key]),
    );
  const first = of('the first event, which starts the gateway', 'ms', 'first');
  const second = of('the second event', 'ms', 'second');
  const memory = of('peak memory of the process', 'MB', 'megabytes');
  return {
    title: `200 Claude agents that each make a ${CALL_MS} ms model call on one event`,
    figures: [first, second, memory],
    verdicts: [
      verdict('all finished, the first time', 'ms', first.median, { relation: 'at most', bound: 1500 }),
      verdict('all finished, the second time', 'ms', second.median, { relation: 'at most', bound: 1500 }),
      verdict('memory', 'MB', memory.median, { relation: 'under', bound: 500 }),
    ],
    notes: [],
  };
}
