import { events } from '@desk/events.js';
import { defineAgent } from 'troupe';

/** Turns the runtime's news of triage into a ticket's events, so that one subscription saves them all in order. */
export const clerk = defineAgent(import.meta, {
  name: 'clerk',
  events,
  on: {
    'troupe.decision.requested': ({ event: { data }, self }) => {
      if (data.requestedBy !== 'triage') return;
      self.publish('ticket.held', { ticket: data.details.conversation, person: data.owner });
    },
    'troupe.turn.ended': ({ event: { data, cause: upTo }, self }) => {
      const { agent, conversation: ticket, outcome, text = '' } = data;
      if (agent !== 'triage' || !ticket || !upTo) return;
      if (outcome === 'done') self.publish('ticket.answered', { ticket, upTo, text });
      else self.publish('ticket.failed', { ticket, upTo });
    },
  },
});
