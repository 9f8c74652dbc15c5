// What lies outside the team: a remote A2A agent, and callers of the team's own servers.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

/** The journals hold this address, so it cannot be just any free port. */
const PORT = 9417;
export const PEER_URL = `http://127.0.0.1:${PORT}/`;

const card = {
  name: 'branch',
  description: 'Looks for copies.',
  version: '1.0.0',
  supportedInterfaces: [{ url: PEER_URL, protocolBinding: 'JSONRPC', protocolVersion: '1.0' }],
  capabilities: {},
  defaultInputModes: ['text/plain'],
  defaultOutputModes: ['text/plain'],
  skills: [],
};

/** A task's id is the title that it is for. Until it is `open`, the peer finishes none and cancels none. */
export async function startPeer({ open }) {
  const calls = [];
  const taskOf = (id, state = open ? 'COMPLETED' : 'WORKING') => ({
    id,
    contextId: 'named-by-the-branch',
    status: { state: `TASK_STATE_${state}` },
    artifacts: open ? [{ artifactId: 'answer', parts: [{ text: `We have ${id}.` }] }] : [],
  });
  const server = createServer(async (request, response) => {
    const answer = (body) => response.setHeader('content-type', 'application/json').end(JSON.stringify(body));
    if (request.method === 'GET') return answer(card);
    const { id, method, params } = await json(request);
    const text = params.message?.parts[0].text;
    const title = params.id ?? (text?.startsWith('{') ? JSON.parse(text).data : text);
    calls.push({ method, title, contextId: params.message?.contextId });
    const reply = (outcome) => answer({ jsonrpc: '2.0', id, ...outcome });
    if (method === 'SendMessage' && title.includes('Lost')) return response.destroy();
    if (method === 'SendMessage') return reply({ result: { task: taskOf(title) } });
    if (method === 'GetTask') return reply({ result: taskOf(title) });
    if (method !== 'CancelTask') return reply({ error: { code: -32601, message: 'No such method.' } });
    return open ? reply({ result: taskOf(title, 'CANCELED') }) : response.writeHead(503).end();
  });
  await once(server.listen(PORT, '127.0.0.1'), 'listening');
  async function close() {
    server.close().closeAllConnections();
    await once(server, 'close');
  }
  return { calls, close };
}

export async function post(url, token, body) {
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json', 'a2a-version': '1.0' };
  const response = await fetch(url, { method: 'POST', headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

export const CALLERS = { acme: { token: 'the-token-of-the-caller-acme' } };

/** Sends a message as the caller, and resolves with its task. */
export async function tell(url, text, taskId) {
  const message = { messageId: text, taskId, role: 'ROLE_USER', parts: [{ text }] };
  const request = { jsonrpc: '2.0', id: 1, method: 'SendMessage', params: { message } };
  const { result, error } = await post(url, CALLERS.acme.token, request);
  if (error) throw new Error(error.message);
  return result.task;
}
