import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import type { ScriptedModel } from 'troupe/testing';
import { node } from '../trial.js';

const DESK = new URL('../../../examples/src/support-desk/', import.meta.url);
const START_MS = 60_000;

export const ACCOUNT = 'dana:benchmark';

/** Runs the example as it is, with a spinner in its team, for as long as `use` takes. */
export async function withDesk<Value>(data: string, model: ScriptedModel, use: (url: string) => Promise<Value>) {
  const { command, args } = node(new URL('main.ts', DESK));
  const env = {
    PATH: process.env.PATH,
    PORT: '0',
    DESK_DATA: data,
    DESK_TEAM: fileURLToPath(new URL('team.js', import.meta.url)),
    DESK_STAFF: ACCOUNT,
    DESK_LIVE: '1',
    ANTHROPIC_BASE_URL: model.anthropic.baseURL,
    ANTHROPIC_API_KEY: model.anthropic.apiKey,
    TSX_TSCONFIG_PATH: fileURLToPath(new URL('tsconfig.json', DESK)),
  };
  const desk = spawn(command, args, { env, stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(desk, 'close');
  try {
    const greeted = once(createInterface(desk.stdout), 'line', { signal: AbortSignal.timeout(START_MS) });
    const [url] = String(await Promise.race([greeted, exited])).match(/http:\S+/) ?? [];
    if (!url) throw new Error('The support desk did not start.');
    return await use(url);
  } finally {
    desk.kill('SIGKILL');
    await exited;
  }
}
