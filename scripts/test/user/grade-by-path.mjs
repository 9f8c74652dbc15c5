import { startTeam, TroupeError } from 'troupe';

const team = await startTeam('team.ts');
await team.publish('answer.given', { text: 'It was good.' });
await team.publish('answer.given', { text: 'Meg wins because she loves him.' });
await team.idle();
const refused = await team.publish('answer.given', { text: 1 }).catch((e) => e instanceof TroupeError && e.code);
console.log(JSON.stringify({ grade: await team.ask('grader', 'grade.asked'), refused }));
await team.close();
