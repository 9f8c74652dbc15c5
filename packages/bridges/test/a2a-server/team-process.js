// A team in a process of its own. It is served only when the test says so.
import { defineTeam, startTeam } from 'troupe';
import { serveA2A } from 'troupe/a2a';
import { clerk, sage } from './agents.js';

const { only, ...options } = JSON.parse(process.argv[2]);
const children = [clerk, sage].filter(({ name }) => (only ?? name) === name);
const team = await startTeam(defineTeam({ name: 'served', children }), { ...options, log: { level: 'silent' } });

const calls = {
  ...team,
  serve: async (given) => (await serveA2A(team, given)).port,
};
process.on('message', async ([call, ...args]) => {
  process.send({ result: await calls[call](...args) });
});
// It must then end by itself.
process.on('disconnect', () => team.close({ drainMs: 0 }));
process.send({});
