import type { Team } from 'troupe';
import type { Screen } from './screen.js';
import { plural } from './text.js';

export function printUsage(screen: Screen, { team }: Awaited<ReturnType<Team['usage']>>): void {
  const cost = team.unpricedTokens > 0 ? '' : `, about $${team.usd.toFixed(4)}`;
  screen.print('');
  screen.note(`Claude used ${team.tokens} tokens in ${plural(team.requests, 'request')}${cost}.`, 'dim');
}
