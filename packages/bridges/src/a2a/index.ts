export { a2aAgent } from './remote/a2a-agent.js';
export type { A2AAgentSpec } from './remote/spec.js';
