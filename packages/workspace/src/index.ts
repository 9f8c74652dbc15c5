export type { Workspace } from './calls.js';
export { workspaceService } from './service.js';
