export type {
  AgentDefinition,
  DeadLetter,
  ErrorCode,
  EventOf,
  NoSchemas,
  Self,
  SupervisorDefinition,
  TeamDefinition,
  TroupeEvent,
  WindowResult,
} from '@troupe/core';
export {
  ask,
  defineAgent,
  defineTeam,
  once,
  publish,
  RetryLater,
  reply,
  selfOf,
  send,
  spawn,
  supervisor,
  TroupeError,
} from '@troupe/core';
export { type ReplayOptions, replay } from './replay/replay.js';
export type { Difference, ReplayReport } from './replay/report.js';
export { startTeam } from './start-team.js';
export type { AgentInfo, StoredDeadLetter, Team } from './team.js';
export type { TeamOptions } from './team-options.js';
