import { verdict } from '@desk/events.js';
import { openShop, type Shop } from '@desk/shop.js';
import { claudeAgent, type ToolContext, tool } from 'troupe/claude';
import * as z from 'zod';

/** A refund of more than this waits for the approver. */
const LIMIT_CENTS = 10_000;
const APPROVER = 'dana';

export const triage = claudeAgent(import.meta, {
  name: 'triage',
  model: 'claude-haiku-5-5',
  instructions: `You work at a shop's support desk, on one ticket. Look an order up before you speak of it, and ask for its number if you have none.
Refund in full what arrived broken or never arrived, unless it has been refunded. Refund nothing else.
Deal with each message, call give_verdict once, and then answer in two or three plain sentences. Your last text is shown to the customer.`,
  subscribes: ['ticket.message'],
  conversation: ({ data }) => data.ticket,
  conversationBudget: { tokens: 200_000, per: 'day' },
  teammates: false,
  board: false,
  maxTokens: 2000,
  input: z.object({ database: z.string() }),
  resources: { open: ({ input }) => openShop(input.database), close: (shop) => shop.close() },
  tools: {
    look_up_order: tool({
      description: 'Finds an order by its number, such as A-17.',
      input: z.object({ order: z.string() }),
      idempotent: true,
      run: ({ order }, { self }: ToolContext<Shop>) => self.resources.order(order),
    }),
    refund: tool({
      description: 'Pays money back for an order. An order can be refunded once.',
      input: z.object({ order: z.string(), cents: z.int().positive() }),
      approval: ({ cents }) => cents > LIMIT_CENTS && APPROVER,
      // A call that a crash cut off runs again with the same key, and the shop knows that key.
      idempotent: true,
      run: ({ order, cents }, { self, idempotencyKey }: ToolContext<Shop>) =>
        self.resources.refund(order, cents, idempotencyKey),
    }),
    give_verdict: tool({
      description: 'Records what came of the newest message.',
      input: verdict,
      idempotent: true,
      // The ticket is the conversation's, so the model cannot be talked into naming another.
      run: (given, { self, conversation }) => self.publish('ticket.verdict', { ...given, ticket: conversation }),
    }),
  },
});
