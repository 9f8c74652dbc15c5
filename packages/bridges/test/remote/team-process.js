// A team with one remote agent, in a process that a test can kill.
import { defineTeam, startTeam } from 'troupe';

const { module, dir } = JSON.parse(process.argv[2]);
const { remote } = await import(module);
const team = await startTeam(defineTeam({ name: 'test', children: [remote] }), { dir, log: { level: 'silent' } });

const calls = { ...team, ...team.workspace };
process.on('message', async ({ id, call, args }) => process.send({ id, result: await calls[call](...args) }));
process.on('disconnect', () => process.exit());
process.send({ ready: true });
