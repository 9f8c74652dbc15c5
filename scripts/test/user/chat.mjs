import { scriptedModel, testTeam } from 'troupe/testing';

const model = await scriptedModel(['Hello.']);
const team = await testTeam('./desk.ts', { model, resources: { clerk: {} } });
await team.ask('clerk', 'message', { text: 'Hello?' });
await team.close();
await model.close();
