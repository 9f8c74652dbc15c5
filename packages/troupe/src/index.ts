export type {
  AgentDefinition,
  Budget,
  DeadLetter,
  Decision,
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
export {
  type AgentInfo,
  type Difference,
  type ReplayOptions,
  type ReplayReport,
  replay,
  type StoredDeadLetter,
} from '@troupe/runtime';
export { startTeam, type Team, type TeamOptions } from './start-team.js';
