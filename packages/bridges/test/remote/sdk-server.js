// An A2A agent made of the official SDK alone, in a process of its own. The first word of a message says what it does.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect, Server } from 'node:net';
import { AgentCard, Message, Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent } from '@a2a-js/sdk';
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } from '@a2a-js/sdk/server';
import { jsonRpcHandler, restHandler, UserBuilder } from '@a2a-js/sdk/server/express';
import express from 'express';

process.on('disconnect', () => process.exit());

const agents = new Map();

function executorOf({ heard, cancelled, opened, waiting, token }) {
  const contexts = new Map();
  const gate = (name) => opened.has(name) || new Promise((resolve) => waiting.push({ name, resolve }));
  const statusOf = (state, text) => ({
    state: `TASK_STATE_${state}`,
    timestamp: new Date().toISOString(),
    message: text && { messageId: randomUUID(), role: 'ROLE_AGENT', parts: [{ text }] },
  });
  const move = (bus, taskId, state, text) => {
    const update = { taskId, contextId: contexts.get(taskId), status: statusOf(state, text) };
    bus.publish(AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON(update)));
  };
  return {
    async execute({ userMessage, taskId, contextId, task }, bus) {
      const text = userMessage.parts[0].content.value;
      heard.push({ text, taskId, contextId, messageId: userMessage.messageId });
      contexts.set(taskId, contextId);
      // An event comes as JSON, and its `say` is then taken for the message.
      const [, verb, rest] = (text.startsWith('{') ? JSON.parse(text).data.say : text).match(/^(\S*) ?(.*)/);
      const write = (artifact, append) =>
        bus.publish(
          AgentEvent.artifactUpdate(TaskArtifactUpdateEvent.fromJSON({ taskId, contextId, artifact, append })),
        );
      const answer = (text, append) => write({ artifactId: 'answer', name: 'answer', parts: [{ text }] }, append);
      if (verb === 'echo') {
        const message = { messageId: randomUUID(), role: 'ROLE_AGENT', contextId, parts: [{ text: rest }] };
        return bus.publish(AgentEvent.message(Message.fromJSON(message)));
      }
      bus.publish(AgentEvent.task(task ?? Task.fromJSON({ id: taskId, contextId, status: statusOf('SUBMITTED') })));
      if (task && verb === 'wait') await gate(rest);
      move(bus, taskId, 'WORKING');
      if (task) answer(`You said: ${text}`);
      else if (verb === 'question') return move(bus, taskId, 'INPUT_REQUIRED', rest);
      else if (verb === 'fail') return move(bus, taskId, 'FAILED', rest);
      else if (verb === 'reject') return move(bus, taskId, 'REJECTED', rest);
      else if (verb === 'blab') return move(bus, taskId, 'FAILED', `Bad luck, ${token}.`);
      else if (verb === 'whisper') answer(`You gave ${token}.`);
      else if (verb === 'flood') answer('x'.repeat(Number(rest)));
      else if (verb === 'artifacts') for (const artifact of JSON.parse(rest)) write(artifact);
      else if (verb === 'login') {
        move(bus, taskId, 'AUTH_REQUIRED', 'Sign in first.');
        await gate(rest);
        answer('Signed in.');
      } else if (verb === 'wait') {
        answer('Begun. ');
        await gate(rest);
        if (cancelled.includes(taskId)) return;
        answer('Done.', true);
      } else if (verb !== 'silence') answer(rest.toUpperCase());
      move(bus, taskId, 'COMPLETED');
    },
    async cancelTask(taskId, bus) {
      cancelled.push(taskId);
      move(bus, taskId, 'CANCELED');
    },
  };
}

async function add(given) {
  const { version = '1.0', binding = 'JSONRPC', streaming = true, token, header = 'authorization' } = given;
  const app = express();
  const server = createServer({ requestTimeout: 0, headersTimeout: 0 }, app);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const url = `http://127.0.0.1:${port}/shouter/`;
  const endpoint = `${given.pointsTo ?? url}a2a`;
  const about = {
    name: 'Shouter',
    description: 'Says it louder.',
    version: '2.1.0',
    capabilities: { streaming },
    defaultInputModes: ['text/plain'],
    defaultOutputModes: ['text/plain'],
    skills: [{ id: 'shouting', name: 'Shouting', description: 'Upper case.', tags: ['text', 'loud'] }],
  };
  const card = {
    ...about,
    supportedInterfaces: [{ url: endpoint, protocolBinding: binding, protocolVersion: version }],
  };
  const oldCard = { ...about, protocolVersion: '0.3.0', url: endpoint, preferredTransport: binding };
  const state = {
    heard: [],
    cancelled: [],
    opened: new Set(),
    waiting: [],
    requests: 0,
    looks: 0,
    token,
    server,
    port,
    sockets: [],
  };
  server.on('connection', (socket) => state.sockets.push(socket));
  const requestHandler = new DefaultRequestHandler(
    AgentCard.fromJSON(card),
    new InMemoryTaskStore(),
    executorOf(state),
  );
  const getTask = requestHandler.getTask.bind(requestHandler);
  requestHandler.getTask = (...args) => {
    state.looks++;
    return getTask(...args);
  };
  const options = {
    requestHandler,
    userBuilder: UserBuilder.noAuthentication,
    legacyCompat: { enabled: version === '0.3' },
  };
  app.use((_request, _response, next) => {
    state.requests++;
    next();
  });
  app.get('/shouter/.well-known/agent-card.json', (_, response) => response.json(version === '0.3' ? oldCard : card));
  app.use('/shouter/a2a', (request, response, next) => {
    if (token && request.get(header) !== token) return response.sendStatus(401);
    // As a proxy in front of it might.
    if (state.rubbish)
      return response.writeHead(state.rubbish.status ?? 200, state.rubbish.headers).end(state.rubbish.body);
    // The request is carried out, and the network loses its answer.
    if (state.lose)
      response.write =
        response.end =
        response.flushHeaders =
          state.lose === 'reset' ? () => void request.socket.destroy() : () => true;
    state.lose = undefined;
    next();
  });
  app.use('/shouter/a2a', binding === 'JSONRPC' ? jsonRpcHandler(options) : restHandler(options));
  agents.set(url, state);
  return url;
}

const calls = {
  add,
  heard: (url) => agents.get(url).heard,
  cancelled: (url) => agents.get(url).cancelled,
  requests: (url) => agents.get(url).requests,
  looks: (url) => agents.get(url).looks,
  async goDown(url) {
    const { server, port, sockets } = agents.get(url);
    // While this connection lasts, the system gives the port to nobody else.
    const keeper = connect(port, '127.0.0.1');
    await once(keeper, 'connect');
    const isKeeper = ({ remotePort }) => remotePort === keeper.localPort;
    while (!sockets.some(isKeeper)) await once(server, 'connection');
    // Unlike HTTP's own, this leaves idle connections open.
    Server.prototype.close.call(server);
    for (const socket of sockets.splice(0)) if (!isKeeper(socket)) socket.destroy();
  },
  async comeBack(url) {
    const { server, port } = agents.get(url);
    await once(server.listen(port, '127.0.0.1'), 'listening');
  },
  answerWith(url, rubbish) {
    agents.get(url).rubbish = rubbish;
  },
  loseNextAnswer(url, how) {
    agents.get(url).lose = how;
  },
  open(url, name) {
    const { opened, waiting } = agents.get(url);
    opened.add(name);
    for (const waiter of waiting) if (waiter.name === name) waiter.resolve();
  },
};
process.on('message', async ({ id, call, args }) => process.send({ id, result: await calls[call](...args) }));
process.send({});
