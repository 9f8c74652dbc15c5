import { randomInt } from 'node:crypto';
import { claudeAgent, tool } from 'troupe/claude';
import { z } from 'zod';

/** Its tool makes up a number that no model could know, so an answer that has it came through the tool. */
export const clerk = claudeAgent(import.meta, {
  name: 'clerk',
  model: 'claude-haiku-5-5',
  instructions: 'You hand out lockers. Use your tool once for each new person, and answer in one short sentence.',
  maxTokens: 2000,
  tools: {
    assignLocker: tool({
      description: 'Gives a person a locker, and returns its number.',
      input: z.object({ person: z.string() }),
      run(_, { self }) {
        const locker = randomInt(100, 1000);
        self.publish('locker.assigned', { locker });
        return { locker };
      },
    }),
  },
});
