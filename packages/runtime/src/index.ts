export type { Invitation, InviteOptions } from './guests/invitation.js';
export { manifestOf } from './guests/manifest.js';
export { takeTeam } from './loading/team-source.js';
export { type ReplayOptions, replayWith } from './replay/replay.js';
export type { Difference, ReplayReport } from './replay/report.js';
export { startWith } from './team/start-team.js';
export type { AgentInfo, StoredDeadLetter, Team } from './team/team.js';
export type { TeamOptions } from './team/team-options.js';
