import { defineTeam, startTeam } from 'troupe';
import { typed } from './typed-agent.ts';

const roles = { north: { env: ['TEST_NORTH'] } };
const team = await startTeam(defineTeam({ name: 'test', roles, children: [{ agent: typed, role: 'north' }] }));
console.log(JSON.stringify(await team.ask('typed', 'get')));
await team.close();
