// @ts-check
import { startTeam } from 'troupe';
import { timeRoundTrips } from './round-trips.js';
import definition from './team.js';

const team = await startTeam(definition);
try {
  await timeRoundTrips((n) => team.ask('echo', 'ping', { n }));
} finally {
  await team.close();
}
