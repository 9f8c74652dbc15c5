export { claudeAgent } from './define/claude-agent.js';
export { type Tool, type ToolContext, tool } from './define/tool.js';
