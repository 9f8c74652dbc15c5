import { startTeam } from 'troupe';
import { scriptedModel } from 'troupe/testing';
import { script } from '../scripted/parts.js';
import { STAFF, writingTeam } from '../team.js';
import type { Commission } from './commission.js';

interface Options {
  dir?: string;
  tokens: number;
  signal: AbortSignal;
}

async function start(
  folder: string,
  { dir, tokens, signal }: Options,
  anthropic?: { baseURL: string; apiKey: string },
) {
  return startTeam(writingTeam(folder), { dir, anthropic, signal, budget: { tokens }, log: { level: 'fatal' } });
}

export type Writers = Awaited<ReturnType<typeof start>>;

/** Runs the team, on Claude or on the script, for as long as `use` takes. */
export async function withTeam(
  { folder, model }: Commission,
  options: Options,
  use: (team: Writers) => Promise<void>,
): Promise<void> {
  const standIn = model ? undefined : await scriptedModel(script);
  let team: Writers | undefined;
  try {
    team = await start(folder, options, standIn?.anthropic);
    for (const name of STAFF) await team.configure(name, { model: model ?? 'scripted' });
    await use(team);
  } finally {
    await team?.close();
    await standIn?.close();
  }
}
