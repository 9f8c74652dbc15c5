import { startTeam } from 'troupe';
import { expect, onTestFinished, test } from 'vitest';
import { bookReportTeam } from '../src/book-report/team.js';

test('the coordinator ends the lesson when time is up and the student has said nothing', async () => {
  const team = await startTeam(bookReportTeam({ speed: 1000 }), { log: { level: 'silent' } });
  onTestFinished(() => team.close());
  const ended = new Promise((resolve) => team.subscribe('lesson.ended', ({ data }) => resolve(data.reason)));
  await team.publish('lesson.started');
  expect(await ended).toBe('time-up');
});
