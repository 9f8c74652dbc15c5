import { startTeam, TroupeError } from 'troupe';
import definition from './team.js';

// CommonJS has no top-level await.
async function main(): Promise<void> {
  const team = await startTeam(definition);
  await team.publish('answer.given', { text: 'It was good.' });
  await team.publish('answer.given', { text: 'Meg wins because she loves him.' });
  await team.idle();
  // @ts-expect-error: the text is a string
  const refused = await team.publish('answer.given', { text: 1 }).catch((e) => e instanceof TroupeError && e.code);
  console.log(JSON.stringify({ grade: await team.ask('grader', 'grade.asked'), refused }));
  await team.close();
}

void main();
