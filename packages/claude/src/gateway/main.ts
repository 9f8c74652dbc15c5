// The gateway's thread. It loads the MCP client only when a job needs it.
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { toErrorData } from '@troupe/core';
import { clip } from '../rules/framing.js';
import type { McpPool } from './mcp/pool.js';
import type { FromGateway, Job, ToGateway } from './protocol.js';

const port = parentPort as MessagePort;
const post = (message: FromGateway): void => port.postMessage(message);
const log = (level: 'debug' | 'warn', message: string): void => post({ kind: 'log', level, message });
const running = new Map<number, AbortController>();
const model = import('./model.js').then(({ Model }) => new Model(workerData, log));
let pool: Promise<McpPool> | undefined;

async function perform(id: number, job: Job, signal: AbortSignal): Promise<unknown> {
  if (job.kind === 'model') {
    return (await model).request(job.request, signal, (progress) => post({ kind: 'progress', id, progress }));
  }
  pool ??= import('./mcp/pool.js').then(
    ({ McpPool }) => new McpPool({ log, process: (pid, running) => post({ kind: 'process', pid, running }) }),
  );
  if (job.kind === 'mcp-tools') return (await pool).tools(job.server);
  const { server, tool, input, maxChars } = job.call;
  return clip(await (await pool).call(server, tool, input, signal), maxChars);
}

port.on('message', async (message: ToGateway) => {
  switch (message.kind) {
    case 'job': {
      const { id, job } = message;
      const controller = new AbortController();
      running.set(id, controller);
      await perform(id, job, controller.signal).then(
        (result) => post({ kind: 'done', id, result }),
        (error) => post({ kind: 'failed', id, error: toErrorData(error) }),
      );
      running.delete(id);
      break;
    }
    case 'abort':
      running.get(message.id)?.abort();
      break;
    case 'close':
      for (const controller of running.values()) controller.abort();
      await (await pool)?.close();
      post({ kind: 'closed' });
      break;
    default:
      message satisfies never;
  }
});
