export type { Reply } from './model/reply.js';
export type { ModelRequest } from './model/request.js';
export type { Script } from './model/script.js';
export { type ScriptedModel, scriptedModel } from './model/scripted-model.js';
export type { Stub, TestTeamOptions } from './team/options.js';
export type { TestClock } from './team/test-clock.js';
export { type TestTeam, testTeam } from './team/test-team.js';
