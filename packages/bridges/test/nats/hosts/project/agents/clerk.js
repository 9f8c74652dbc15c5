import { claudeAgent, tool } from 'troupe/claude';
import * as z from 'zod';

export const clerk = claudeAgent(import.meta, {
  name: 'clerk',
  instructions: 'Say where you are.',
  model: 'claude-haiku-5-5',
  tools: { where: tool({ description: 'Names the process.', input: z.object({}), run: () => `pid ${process.pid}` }) },
});
