// @ts-check
import { startTeam } from 'troupe';
import { readOptions, timeLaps } from '../throughput/stopwatch.js';
import definition, { checkCrowd, spawnEach } from './crowd.js';

const { pace, dir } = readOptions();
const team = await startTeam(definition, { dir });
await timeLaps(
  { lap: (first, last) => spawnEach(team, first, last), check: (_, last) => checkCrowd(team, last), perTurn: 1 },
  pace,
);
// Closing so many agents is slow and is not measured, and the folder is thrown away.
process.stdout.write('', () => process.exit(0));
