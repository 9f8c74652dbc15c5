import * as z from 'zod';

const ticket = z.string().regex(/^[\w-]{1,64}$/, 'expected 1 to 64 letters, digits, - or _');

export const verdict = z.object({
  outcome: z.enum(['refunded', 'declined', 'answered', 'needs-more']),
  reason: z.string().max(500),
});

/** What can happen to a ticket. `upTo` is the `seq` of the newest message that a turn dealt with. */
export const events = {
  'ticket.message': z.object({ ticket, text: z.string().min(1).max(10_000) }),
  'ticket.urgent': z.object({ ticket, because: z.string() }),
  'ticket.held': z.object({ ticket, person: z.string() }),
  'ticket.verdict': verdict.extend({ ticket }),
  'ticket.answered': z.object({ ticket, upTo: z.int(), text: z.string() }),
  'ticket.failed': z.object({ ticket, upTo: z.int() }),
};
