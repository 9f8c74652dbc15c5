export { a2aAgent } from './remote/a2a-agent.js';
export type { A2AAgentSpec } from './remote/spec.js';
export { type A2ACaller, type A2AServer, type ServeA2AOptions, serveA2A } from './server/serve-a2a.js';
