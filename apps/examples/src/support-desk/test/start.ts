import { script } from '@desk/script.js';
import { deskTeam } from '@desk/team.js';
import { type Script, scriptedModel, type TestTeamOptions, testTeam } from 'troupe/testing';
import { onTestFinished } from 'vitest';

/** The real team on a shop in memory, closed when the test ends. */
export async function startDesk(options: Pick<TestTeamOptions, 'tools' | 'resources'> = {}, part: Script = script) {
  const model = await scriptedModel(part);
  const team = await testTeam(deskTeam(':memory:'), { ...options, model, timeoutMs: 30_000, log: { level: 'fatal' } });
  onTestFinished(async () => {
    await team.close({ drainMs: 0 });
    await model.close();
  });
  return { team, model };
}
