import { join } from 'node:path';
import { startTeam } from 'troupe';

export const getTeam = () =>
  startTeam(join(process.cwd(), 'team.mjs'), {
    dir: process.env.TEAM_DIR,
    anthropic: JSON.parse(process.env.MODEL),
  });
