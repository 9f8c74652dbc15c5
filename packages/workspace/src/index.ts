export { workspaceService } from './service.js';
