// Hubs of one team on NATS, each a `troupe run`, and a client that keeps them busy.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, vi } from 'vitest';
import { fixture } from './sandbox.js';

/** A takeover waits out the lease, and a cluster may first have to elect its leaders. */
export const eventually = (check) => vi.waitFor(check, { timeout: 90_000, interval: 20 });

export function startHub(box, url, { dir, nodeFlags }) {
  const run = box.start(['run', fixture('standby-team.js'), '--nats', url, '--dir', dir], nodeFlags);
  async function says(stream, words) {
    let end;
    run.ended.then((ended) => (end = ended));
    await eventually(() => expect(end ?? run.output[stream].includes(words)).toBeTruthy());
    expect(run.output[stream], run.output.stderr).toContain(words);
  }
  const hub = {
    ...run,
    address: undefined,
    async running() {
      await says('stdout', 'is running');
      hub.address = JSON.parse(box.read(`${dir}/control.json`));
      return hub;
    },
    async standingBy() {
      await says('stderr', 'Standing by');
      return hub;
    },
    /** A request of the control API: a POST if it has a body. */
    async call(route, body) {
      const headers = { authorization: `Bearer ${hub.address.token}`, 'content-type': 'application/json' };
      const how = body && { method: 'POST', body: JSON.stringify(body) };
      const response = await fetch(`${hub.address.url}/v1/${route}`, { headers, ...how });
      const answer = await response.json();
      if (!response.ok) throw Object.assign(new Error(answer.error.message), answer.error);
      return answer;
    },
    events: async (type) => (await hub.call(`events?type=${type}`)).events,
  };
  return hub;
}

let jobs = 0;

/** Publishes jobs from several callers at once until it is stopped. No job is sent twice. */
export function load(hub) {
  const acknowledged = [];
  const refused = [];
  let stopped = false;
  onTestFinished(() => {
    stopped = true;
  });
  const callers = Array.from({ length: 8 }, async () => {
    while (!stopped) {
      const job = ++jobs;
      await hub.call('publish', { type: 'job', data: { job } }).then(
        ({ seq }) => acknowledged.push({ job, seq }),
        (error) => refused.push(error),
      );
      await sleep(10);
    }
  });
  return {
    acknowledged,
    refused,
    async goesOn() {
      const wanted = acknowledged.length + 100;
      await eventually(() => expect(acknowledged.length).toBeGreaterThan(wanted));
    },
    async stop() {
      stopped = true;
      await Promise.all(callers);
    },
  };
}

/** Each acknowledged job has gone through both agents once, in the order of its `seq`. Any other has at most once. */
export async function expectEachOnce(hub, ...loads) {
  await Promise.all(loads.map((each) => each.stop()));
  await hub.call('publish', { type: 'job', data: { job: 'last' } });
  const done = await eventually(async () => {
    const { data } = await hub.call('ask', { to: 'book', type: 'read' });
    expect(data.at(-1).job).toBe('last');
    return data;
  });
  const acknowledged = loads.flatMap((each) => each.acknowledged).sort((a, b) => a.seq - b.seq);
  const wanted = new Set(acknowledged.map(({ job }) => job));
  const seen = done.map(({ job }) => job);
  expect(seen.filter((job) => wanted.has(job))).toEqual([...wanted]);
  expect(new Set(seen).size).toBe(seen.length);
  expect(new Set(acknowledged.map(({ seq }) => seq)).size).toBe(acknowledged.length);
  expect(done.map(({ count }) => count)).toEqual(done.map((_, at) => at + 1));
}
