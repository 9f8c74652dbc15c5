import { strictEqual } from 'node:assert';
import { once } from 'node:events';
import { Agent, type IncomingMessage, request } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';

/** A ticket's stream, with the name and data of each event so far. */
export interface Conversation {
  heard: Map<string, { outcome?: string; text?: string }>;
  ended: boolean;
}

/** The desk's callers. There is no bound on their connections, so no request waits for another on this side. */
export function clientOf(url: string, account: string) {
  // An idle connection is dropped well before the server's 5 s, or a request could be sent just as the server closes it.
  const agent = new Agent({ keepAlive: true, timeout: 2000 });
  async function send(path: string, body?: object): Promise<IncomingMessage> {
    const headers = { 'content-type': 'application/json' };
    const outgoing = request(url + path, { agent, auth: account, headers, method: body ? 'POST' : 'GET' });
    const [response] = (await once(outgoing.end(JSON.stringify(body)), 'response')) as [IncomingMessage];
    strictEqual(response.statusCode, 200, `${path} was answered with ${response.statusCode}.`);
    return response;
  }
  return {
    call: async (path: string, body?: object): Promise<string> => text(await send(path, body)),
    /** Resolves when the desk has acknowledged the ticket, which is named after its order. */
    async complain(order: string): Promise<Conversation> {
      const response = await send(`/tickets/${order}`, { text: `Order ${order} arrived broken.` });
      const conversation: Conversation = { heard: new Map(), ended: false };
      let event = '';
      response.on('close', () => (conversation.ended = true));
      createInterface(response).on('line', (line) => {
        if (line.startsWith('event: ')) event = line.slice('event: '.length);
        if (line.startsWith('data: ')) conversation.heard.set(event, JSON.parse(line.slice('data: '.length)));
      });
      return conversation;
    },
    close: () => agent.destroy(),
  };
}
