import { claudeAgent, tool } from 'troupe/claude';
import * as z from 'zod';
import type { Job } from './protocol.js';
import { report, spring } from './witness.js';

/** The jobs within this many numbers share a conversation, so a turn may have several. */
const CONVERSATION = 12;

const input = z.object({ job: z.string() });

export const clerk = claudeAgent(import.meta, {
  name: 'clerk',
  model: 'claude-haiku-5-5',
  instructions: 'Pay and book each job.',
  subscribes: ['job.heavy'],
  conversation: ({ data }) => String(Math.floor(data.n / CONVERSATION)),
  board: false,
  teammates: false,
  maxRepeats: 50,
  tools: {
    pay: tool({ description: 'Pays.', input, run: ({ job }) => report({ is: 'paid', n: JSON.parse(job).n }) }),
    book: tool({
      description: 'Books.',
      input,
      idempotent: true,
      run({ job: json }, { self }) {
        const job: Job = JSON.parse(json);
        spring(job, 'clerk');
        self.publish('out.clerk', { n: job.n });
      },
    }),
  },
});
