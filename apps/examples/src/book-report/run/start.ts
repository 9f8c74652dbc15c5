import { startTeam } from 'troupe';
import { bookReportTeam, type Staging } from '../team.js';

/** The timeline tells of the kill, so the log is kept for what should never happen. */
export async function startPanel(staging: Staging, servers?: string) {
  const { model } = staging;
  const onHosts = servers === undefined ? {} : { nats: { servers }, threads: 0 };
  const team = await startTeam(bookReportTeam(staging), { log: { level: 'fatal' }, ...onHosts });
  if (model) for (const name of ['depth', 'judge']) await team.configure(name, { model });
  return team;
}

export type Panel = Awaited<ReturnType<typeof startPanel>>;
