// The official SDK's client, with none of Troupe's code. Requests and results cross to the test in the protocol's JSON.
import * as a2a from '@a2a-js/sdk';
import { ClientFactory, DefaultAgentCardResolver, JsonRpcTransportFactory } from '@a2a-js/sdk/client';

const METHODS = {
  sendMessage: [a2a.SendMessageRequest, a2a.Task],
  sendMessageStream: [a2a.SendMessageRequest, a2a.StreamResponse],
  resubscribeTask: [a2a.SubscribeToTaskRequest, a2a.StreamResponse],
  getTask: [a2a.GetTaskRequest, a2a.Task],
  cancelTask: [a2a.CancelTaskRequest, a2a.Task],
  listTasks: [a2a.ListTasksRequest, a2a.ListTasksResponse],
};

async function connect(url, version) {
  if (version === '1.0') return new ClientFactory().createFromUrl(url);
  // A client of 0.3 sends no version, and knows only the fields of that version's card.
  const { supportedInterfaces, ...card } = await (await fetch(new URL(a2a.AGENT_CARD_PATH, url))).json();
  const legacy = { legacyCompat: { enabled: true } };
  const cardResolver = new DefaultAgentCardResolver(legacy);
  const factory = new ClientFactory({ transports: [new JsonRpcTransportFactory(legacy)], cardResolver });
  return factory.createFromAgentCard(cardResolver.normalizeAgentCard(card));
}

process.on('message', async ({ id, url, token, version, method, params }) => {
  try {
    const client = await connect(url, version);
    if (client.protocolVersion !== version) throw new Error(`The client speaks ${client.protocolVersion}.`);
    const [request, response] = METHODS[method];
    const serviceParameters = { Authorization: `Bearer ${token}` };
    const answer = client[method](request.fromJSON(params), { serviceParameters });
    if (answer instanceof Promise) return process.send({ id, result: response.toJSON(await answer) });
    for await (const event of answer) process.send({ id, event: response.toJSON(event) });
    process.send({ id });
  } catch ({ name, message, envelopeCode: code }) {
    process.send({ id, error: { name, message, code } });
  }
});
