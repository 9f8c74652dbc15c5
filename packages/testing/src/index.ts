export type { Reply } from './model/reply.js';
export type { ModelRequest } from './model/request.js';
export type { Script } from './model/script.js';
export { type ScriptedModel, scriptedModel } from './model/scripted-model.js';
