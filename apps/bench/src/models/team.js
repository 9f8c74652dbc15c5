// @ts-check
import { defineTeam } from 'troupe';
import { claudeAgent } from 'troupe/claude';

export const AGENTS = 200;

const observer = claudeAgent(import.meta, {
  name: 'observer',
  model: 'claude-haiku-5-5',
  instructions: 'Say what you make of each answer.',
  subscribes: ['answer.given'],
});

export default defineTeam({
  name: 'models',
  children: Array.from({ length: AGENTS }, (_, index) => ({ agent: observer, name: `observer-${index}` })),
});
