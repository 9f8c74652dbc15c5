import express, { type ErrorRequestHandler } from 'express';
import type { Team } from 'troupe';
import type { History } from './history.js';
import { Streams } from './streams.js';

const STATUS: Record<string, number> = {
  INVALID_EVENT: 400,
  INVALID_OPTIONS: 400,
  KEY_REUSED: 409,
  TEAM_CLOSED: 503,
  JOURNAL_FULL: 503,
  JOURNAL_UNWRITABLE: 503,
};

const refuse: ErrorRequestHandler = (error, _request, response, _next) => {
  const status: number = STATUS[error.code] ?? error.status ?? 500;
  if (status >= 500) console.error(error);
  if (status === 503) response.set('retry-after', '1');
  response.status(status).json({ error: status < 500 ? error.message : 'The desk cannot do that now. Try again.' });
};

export function deskApp(team: Team, history: History) {
  const streams = new Streams();
  team.onText(({ conversation, delta }) => conversation && streams.text(conversation, delta));
  team.subscribe('ticket.*', (event) => history.save(event) && streams.show(event), { durable: 'history' });

  const app = express().disable('x-powered-by');

  app.post('/tickets/:ticket', express.json(), async (request, response) => {
    const { ticket } = request.params;
    const key = request.get('idempotency-key');
    // A caller who sends a message again gets the first one's event, and so the same answer.
    const options = key ? { idempotencyKey: `${ticket}/${key}` } : {};
    const { seq } = await team.publish('ticket.message', { ticket, text: request.body?.text }, options);
    if (request.accepts('text/event-stream')) streams.open(response, ticket, seq, history.of(ticket, seq));
    else response.status(202).json({ ticket, seq });
  });

  app.get('/tickets/:ticket', ({ params: { ticket } }, response) => {
    const entries = history.of(ticket);
    if (entries.length > 0) response.json({ ticket, history: entries });
    else response.status(404).json({ error: 'There is no such ticket.' });
  });

  return { app: app.use(refuse), streams };
}
