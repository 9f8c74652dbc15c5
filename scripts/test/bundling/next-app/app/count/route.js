import { getTeam } from '../../lib/team.js';

export async function POST() {
  const team = await getTeam();
  return Response.json(await team.ask('counter', 'count'));
}
