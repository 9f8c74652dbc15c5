export type {
  AgentDefinition,
  DeadLetter,
  ErrorCode,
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
  publish,
  RetryLater,
  reply,
  selfOf,
  send,
  spawn,
  supervisor,
  TroupeError,
} from '@troupe/core';
export { startTeam } from './start-team.js';
export type { AgentInfo, Team } from './team.js';
export type { TeamOptions } from './team-options.js';
