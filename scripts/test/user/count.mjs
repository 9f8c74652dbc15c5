import { defineTeam, startTeam } from 'troupe';
import { counter } from './counter.mjs';

const team = await startTeam(defineTeam({ name: 'counting', children: [counter] }), { dir: '.troupe' });
await team.publish('add', { amount: 2 });
await team.publish('add', { amount: 3 });
console.log(JSON.stringify(await team.ask('counter', 'total')));
await team.close();
