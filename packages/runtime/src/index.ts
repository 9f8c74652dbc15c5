export type { AgentDetail, EventPage, Load, LogPage, RuntimeReads } from './control/answers.js';
export type { Chart, ChartState, ChartTransition } from './inspection/chart.js';
export type { WatchLine } from './inspection/watch.js';
export { type ReplayOptions, replay } from './replay/replay.js';
export type { Difference, ReplayReport } from './replay/report.js';
export { startWith } from './start-team.js';
export type { AgentInfo, StoredDeadLetter, Team, TreeInfo } from './team.js';
export type { TeamOptions } from './team-options.js';
export { takeTeam } from './team-source.js';
