import type { Team } from 'troupe';
import { History } from './history.js';
import type { Provider } from './provider-process.js';
import { followShop, heading, printInvitation, printMeters, printTally } from './terminal.js';

/** Both analysts call an order a sale. */
const map = { 'sale.made': 'order.paid' };

/** Resolves with whether every order was checked exactly once. */
export async function play(team: Team, provider: Provider, signal: AbortSignal): Promise<boolean> {
  const history = new History(team);
  followShop(team);

  heading('2. The shop opens, with no analyst');
  await team.send('till', 'till.open');
  await history.next(3, 'order.paid', signal);

  heading('3. The package is invited, with its sale.made mapped to order.paid, and speaks up unasked');
  const packaged = await team.invite('@acme/analyst', { role: 'analyst', map });
  printInvitation(packaged);
  await history.next(1, 'analysis.finding', signal);

  heading("4. With the till still ringing, the provider's analyst takes over the name, over A2A");
  const remote = await team.invite(provider.url, {
    replace: 'analyst',
    role: 'remote-analyst',
    map,
    remote: {
      secret: 'INSIGHT_TOKEN',
      token: provider.token,
      subscribes: ['sale.made'],
      publishes: ['analysis.ordinary', 'analysis.finding'],
      concurrency: 1,
    },
  });
  printInvitation(remote);
  await history.next(2, 'order.paid', signal);
  await history.next(1, 'analysis.finding', signal);

  await team.send('till', 'till.close');
  await team.idle();
  heading('5. The shop closes, and counts');
  const tally = history.tally();
  printTally(tally);

  heading('6. The meters');
  printMeters('shop', await team.meters());
  printMeters('provider', await provider.meters());
  return tally.missed + tally.twice === 0;
}
