import { startTeam } from 'troupe';
import { bookReportTeam, type Staging } from '../team.js';

/** The timeline tells of the kill, so the log is kept for what should never happen. */
export function startPanel(staging: Staging) {
  return startTeam(bookReportTeam(staging), { log: { level: 'fatal' } });
}

export type Panel = Awaited<ReturnType<typeof startPanel>>;
