import { defineTeam } from 'troupe';
import { scriptedModel, testTeam } from 'troupe/testing';
import { expect, onTestFinished } from 'vitest';

export { refusal } from '../../runtime/test/harness.js';

/** A team with short backoffs and no log, which is closed when the test ends. */
export async function launch(children, options) {
  const definition = defineTeam({ name: 'test', backoff: { initialMs: 1, maxMs: 5 }, children });
  const team = await testTeam(definition, { log: { stream: { write() {} } }, timeoutMs: 30_000, ...options });
  onTestFinished(() => team.close({ drainMs: 0 }));
  return team;
}

export async function modelOf(script) {
  const model = await scriptedModel(script);
  onTestFinished(async () => {
    await model.close();
    expect(model.refused).toEqual([]);
  });
  return model;
}

export const eventsOf = (team, type) => team.events.filter((event) => event.type === type);

/** A promise that the test settles. */
export function latch() {
  let open;
  return Object.assign(new Promise((resolve) => (open = resolve)), { open });
}
