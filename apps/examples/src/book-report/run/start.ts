import { startTeam } from 'troupe';
import { bookReportTeam, type Staging } from '../team.js';

/** The timeline tells of the kill, so the log is kept for what should never happen. */
export async function startPanel(staging: Staging) {
  const { model } = staging;
  const team = await startTeam(bookReportTeam(staging), { log: { level: 'fatal' } });
  if (model) for (const name of ['depth', 'judge']) await team.configure(name, { model });
  return team;
}

export type Panel = Awaited<ReturnType<typeof startPanel>>;
