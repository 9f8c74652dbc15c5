// Runs a team in the folder that it is given, until it is killed.
import { defineTeam, startTeam } from 'troupe';
import { busy } from './busy.js';

const team = await startTeam(defineTeam({ name: 'test', children: busy }), { dir: process.argv[2], threads: 2 });
team.subscribe('sold', () => process.send('sold'));
for (;;) await Promise.all([team.publish('go'), team.publish('add', { by: 1 }), team.publish('buy')]);
