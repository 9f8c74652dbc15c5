import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { startTeam, type Team } from 'troupe';
import { script } from './script.js';
import { settings } from './settings.js';
import { deskApp } from './web/app.js';
import { openHistory } from './web/history.js';
import { leavePort, takePort } from './web/port.js';

/** The process before this one needs up to 2 s for its requests, and 5 s for the model's. */
const HANDOVER_MS = 60_000;

function greeting(url: string): string {
  const model = settings.live
    ? 'Claude answers.'
    : 'A SCRIPTED MODEL answers, by fixed rules. For Claude, set DESK_LIVE=1 and ANTHROPIC_API_KEY.';
  const post = (ticket: string, text: string) =>
    `curl -N ${url}/tickets/${ticket} -H 'content-type: application/json' -d '${JSON.stringify({ text })}'`;
  return `The desk is open at ${url}
${model}

  ${post('1', 'Order A-1 arrived broken.')}
  ${post('2', 'Order B-1 gives off sparks!')}
`;
}

/** Whoever has the team has the port: it is taken after the team starts, and left before the team closes. */
async function serve(team: Team): Promise<void> {
  const stop = Promise.race([once(process, 'SIGTERM'), once(process, 'SIGINT'), team.closed]);
  const history = openHistory(join(settings.data, 'history.db'));
  const { app, streams } = deskApp(team, history);
  const server = createServer(app);
  try {
    console.log(greeting(await takePort(server, settings)));
    await stop;
  } finally {
    streams.close();
    await leavePort(server);
    await team.close();
    history.close();
  }
}

async function main(): Promise<void> {
  if (settings.live && !process.env.ANTHROPIC_API_KEY) throw new Error('DESK_LIVE=1 needs ANTHROPIC_API_KEY.');
  const model = settings.live ? undefined : await (await import('troupe/testing')).scriptedModel(script);
  let team: Team | undefined;
  try {
    const dir = join(settings.data, 'team');
    team = await startTeam(settings.team, { dir, waitForLockMs: HANDOVER_MS, anthropic: model?.anthropic });
    await serve(team);
  } finally {
    await team?.close();
    await model?.close();
  }
}

main().catch((error) => {
  console.error(`The desk has stopped: ${error.message}`);
  process.exitCode = 1;
});
