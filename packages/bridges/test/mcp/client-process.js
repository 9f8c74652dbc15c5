// The official client, in a process of its own that has none of Troupe's code. Its parent tells it what to call.
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

const cancels = new Map();
const progress = [];
const errors = [];
let client;
let transport;

const methods = {
  async connect({ revision, url, token, args }) {
    const speaks =
      revision >= '2026'
        ? { versionNegotiation: { mode: { pin: revision } } }
        : { supportedProtocolVersions: [revision] };
    client = new Client({ name: 'a-client', version: '1.0.0' }, speaks);
    client.onerror = (error) => errors.push(error.message);
    transport = url
      ? new StreamableHTTPClientTransport(new URL(url), {
          requestInit: { headers: { authorization: `Bearer ${token}` } },
        })
      : new StdioClientTransport({ command: process.execPath, args, stderr: 'ignore' });
    await client.connect(transport);
    return {
      revision: client.getNegotiatedProtocolVersion(),
      instructions: client.getInstructions(),
      pid: transport.pid,
    };
  },
  list: async () => (await client.listTools()).tools,
  call({ name, input, label }) {
    const cancel = new AbortController();
    cancels.set(label, cancel);
    const options = { signal: cancel.signal, timeout: 300_000, onprogress: (step) => progress.push(step.progress) };
    return client.callTool({ name, arguments: input }, options);
  },
  cancel: ({ label }) => cancels.get(label).abort(),
  progress: () => progress,
  errors: () => errors,
  async close() {
    await transport.terminateSession?.();
    await client.close();
  },
};

process.on('disconnect', () => process.exit());
process.on('message', async ({ id, method, params }) => {
  try {
    process.send({ id, result: await methods[method](params) });
  } catch ({ message }) {
    process.send({ id, error: message });
  }
});
