import { events } from '@desk/events.js';
import { defineAgent } from 'troupe';

const SIGNS = {
  'someone may be in danger': /\b(fire|smoke|sparks?|burn(ed|t|ing)?|shock|hurt|injur(ed|y))\b/i,
  'the customer may go to law': /\b(lawyer|sue|court|chargeback)\b/i,
  'the customer is in a hurry': /\b(urgent(ly)?|asap|immediately)\b/i,
};

/** Reads each message on a thread of its own, so it waits for no model and no person. */
export const urgency = defineAgent(import.meta, {
  name: 'urgency',
  events,
  on: {
    'ticket.message': ({ event, self }) => {
      const { ticket, text } = event.data;
      const [because] = Object.entries(SIGNS).find(([, sign]) => sign.test(text)) ?? [];
      if (because) self.publish('ticket.urgent', { ticket, because });
    },
  },
});
