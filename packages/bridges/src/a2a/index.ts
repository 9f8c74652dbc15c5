export { type A2ACaller, type A2AServer, type ServeA2AOptions, serveA2A } from './server/serve-a2a.js';
