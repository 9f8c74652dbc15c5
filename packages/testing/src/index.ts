export type { ModelRequest } from './model/request.js';
export type { ModelResponse } from './model/response.js';
export type { Script } from './model/script.js';
export { type ScriptedModel, scriptedModel } from './model/scripted-model.js';
export type { Stub, TestTeamOptions } from './team/options.js';
export { type TestTeam, testTeam } from './team/test-team.js';
