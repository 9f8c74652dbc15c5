// The process that is measured. It sends its parent a sample now and then, between two waves.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { defineTeam, startTeam, type TeamOptions } from 'troupe';
import type { Sample } from '../flat.js';
import { desk, resident } from './agents.js';
import { readGauges } from './gauges.js';
import { startsThreads, wave } from './wave.js';

export interface Settings extends Pick<TeamOptions, 'anthropic' | 'retention'> {
  dir: string;
  seconds: number;
  waveMs: number;
  sampleMs: number;
}

const { seconds, waveMs, sampleMs, ...options }: Settings = JSON.parse(process.argv[2] as string);
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
process.channel?.unref();

const definition = defineTeam({ name: 'soak', children: [resident, desk] });
const team = await startTeam(definition, { ...options, threads: 2, budget: {}, log: { level: 'fatal' } });
let agents = 0;
team.subscribe('troupe.agent.left', () => void agents++, { durable: 'census' });
team.subscribe('troupe.decision.requested', ({ data }) =>
  team.workspace.decide(data.id, { choice: 'approve', by: 'dana' }),
);

const began = performance.now();
let sampled = began;
for (let number = 0; performance.now() - began < seconds * 1000; number++) {
  await Promise.all([wave(team, number), sleep(waveMs)]);
  // A thread takes a moment to end after its agent has left.
  if (startsThreads(number) || performance.now() - sampled < sampleMs) continue;
  sampled = performance.now();
  const sample: Sample = { seconds: (sampled - began) / 1000, agents, ...(await readGauges(options.dir)) };
  process.send?.(sample);
}
const { ok, problem } = await team.workspace.verifyAudit();
assert(ok, problem);
await team.close();
