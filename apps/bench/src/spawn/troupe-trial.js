// @ts-check
import { startTeam } from 'troupe';
import { readOptions, timeLaps } from '../throughput/stopwatch.js';
import definition, { checkCrowd, spawnEach } from './crowd.js';

const { pace, dir } = readOptions();
const team = await startTeam(definition, { dir });
try {
  await timeLaps(
    { lap: (first, last) => spawnEach(team, first, last), check: (_, last) => checkCrowd(team, last), perTurn: 1 },
    pace,
  );
} finally {
  await team.close();
}
