import { startTeam } from 'troupe';
import { bookReportTeam, type Staging } from '../team.js';

/** The timeline tells of the kill, so the log is kept for what should never happen. */
export async function startPanel(staging: Staging, servers?: string) {
  const { model } = staging;
  const onHosts = servers === undefined ? {} : { nats: { servers }, threads: 0 };
  const team = await startTeam(bookReportTeam(staging), { log: { level: 'fatal' }, ...onHosts });
  if (servers !== undefined) {
    const waiting = (await team.agents()).find(({ status }) => status === 'waiting');
    if (waiting) console.error(`No host has joined yet. ${waiting.reason}`);
    // The server remembers the last lesson. The coordinator comes last, so that it hears nothing of the old clock.
    await team.restart('panel', { fresh: true });
    await team.restart('coordinator', { fresh: true });
  }
  if (model) for (const name of ['depth', 'judge']) await team.configure(name, { model });
  return team;
}

export type Panel = Awaited<ReturnType<typeof startPanel>>;
