// A test that uses every part of the kit, in a process of its own. It prints what its Claude agent came to.
import { defineTeam } from 'troupe';
import { scriptedModel, testTeam } from 'troupe/testing';
import { clerk, grader, keeper, timekeeper } from './agents.js';

const model = process.argv[2] === 'scripted' ? await scriptedModel([{ calls: [{ name: 'greet' }] }, 'Hi.']) : undefined;
const team = await testTeam(defineTeam({ name: 'whole', children: [clerk, grader, keeper, timekeeper] }), {
  model,
  clock: 'simulated',
  timeoutMs: 3_600_000,
  stubs: { grader: () => new Promise(() => {}) },
  tools: { clerk: { greet: () => 'Hello.' } },
  resources: { keeper: {} },
});
await team.publish('repeat', { ms: 1000 });
await team.publish('answer.given', { text: 'Love.' });
team.waitFor('never.comes').catch(() => {});
const { text, message } = await team.ask('clerk', 'message', { text: 'Greet.' }).catch((error) => error);
console.log(text ?? message);
await team.close({ drainMs: 0 });
await model?.close();
