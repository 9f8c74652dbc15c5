// Opens a team on a dir, makes each ask that is given as AGENT.TYPE, and prints the replies.
import { startTeam } from 'troupe';

const [file, dir, ...asks] = process.argv.slice(2);
const team = await startTeam(file, { dir, threads: 1 });
const replies = [];
for (const ask of asks) replies.push(await team.ask(...ask.split('.'), {}, { timeoutMs: 120_000 }));
await team.close();
console.log(JSON.stringify(replies));
