import { defineTeam } from 'troupe';
import { door, lead } from './agents/lead.js';
import north from './agents/north/greeter.js';
import south from './agents/south/greeter.js';

export { hand } from './agents/hand.js';

export default defineTeam({
  name: 'crew',
  children: [lead, door, { agent: north, name: 'north' }, { agent: south, name: 'south' }],
});
