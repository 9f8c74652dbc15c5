/** The team that `troupe init` writes. */
export const STARTER = `// A small newsroom. Under "troupe run --watch", its agents keep their state when you save a change.
import { defineAgent, defineTeam } from 'troupe';
import { claudeAgent } from 'troupe/claude';
import { z } from 'zod';

// Puts each request on the board, where it waits until a person has chosen its tone.
//   npx troupe publish article.wanted --text Otters
//   npx troupe status
export const planner = defineAgent(import.meta, {
  name: 'planner',
  events: { 'article.wanted': z.object({ text: z.string() }) },
  state: { articles: 0 },
  on: {
    'article.wanted': async ({ event, state, self }) => {
      const number = state.articles + 1;
      const [id, title] = [\`article-\${number}\`, event.data.text];
      await self.workspace.addTask({ id, title });
      await self.workspace.requestDecision({
        id: \`tone-\${number}\`,
        question: \`Which tone for "\${title}"?\`,
        options: ['plain', 'playful'],
        holds: [id],
      });
      return { articles: number };
    },
  },
});

// Takes each task that is ready and has its answer.
//   npx troupe decide tone-1 playful --by operator
//   npx troupe artifact article-1
export const writer = defineAgent(import.meta, {
  name: 'writer',
  on: {
    'troupe.task.ready': async ({ event, self }) => {
      const [tone] = event.data.answers;
      const task = tone && (await self.workspace.claim(event.data.id));
      if (!task) return;
      const content = tone.choice === 'plain' ? \`A report on \${task.title}.\` : \`\${task.title}! Who knew?\`;
      await self.workspace.writeArtifact({ name: task.id, content });
      await self.workspace.complete(task.id);
      self.log.info(\`Wrote \${task.id}.\`);
    },
  },
});

// Calls the model only when it is asked, and then needs ANTHROPIC_API_KEY where the team runs.
//   npx troupe ask editor "What is on the board?"
export const editor = claudeAgent(import.meta, {
  name: 'editor',
  model: 'claude-haiku-5-5',
  instructions: "You edit a small paper. Answer questions about the team's work briefly.",
});

export default defineTeam({ name: 'newsroom', children: [planner, writer, editor], budget: { usd: 1, per: 'day' } });
`;
