import { getTeam } from '../../lib/team.js';

export async function POST(request) {
  const team = await getTeam();
  return Response.json(await team.ask('clerk', 'message', await request.json()));
}
