import { expect, test } from 'vitest';
import { readAddresses } from '../../src/nats/address.js';
import { tokenOf } from '../../src/nats/names.js';
import { natsSchema } from '../../src/nats/options.js';
import { offsetOf } from '../../src/nats/server-clock.js';
import { watched } from '../../src/nats/vigil.js';

test.each([
  ['blue', ['blue:4222'], {}],
  ['nats://blue:5000, green', ['blue:5000', 'green:4222'], {}],
  [['nats://[::1]:80'], ['[::1]:80'], {}],
  ['nats://ann:p%40ss@blue', ['blue:4222'], { user: 'ann', pass: 'p@ss' }],
  ['tls://secret@blue', ['blue:4222'], { token: 'secret', tls: {} }],
])('the address %j is read', (given, servers, login) => {
  expect(readAddresses(given)).toEqual({ servers, login });
});

test.each(['', 'http://blue', 'nats://ann:50%@blue', 'nats://ann:se/cret@blue'])(
  'the address %j is refused',
  (given) => {
    expect(() => readAddresses(given)).toThrow(/^A NATS address cannot be read\. Write it as [^/]*\/\/HOST/);
  },
);

test.each(['password', 'maxReconnectAttempts'])(
  'the option %s is refused, and not passed on to the client',
  (option) => {
    expect(natsSchema.safeParse({ servers: 'blue', [option]: 1 }).error.issues).toMatchObject([{ keys: [option] }]);
  },
);

test('names that differ have tokens that differ, with no wildcard, dot or space', () => {
  const tokens = ['a.b', 'a b', 'a_b', 'a_2e_b', 'a>', 'a*', 'é', '🎭'].map(tokenOf);
  expect(new Set(tokens).size).toBe(tokens.length);
  for (const token of tokens) expect(token).toMatch(/^[\w-]+$/);
});

const looks = (revision, from, to) =>
  Array.from({ length: (to - from) / 250 + 1 }, (_, at) => [revision, from + at * 250]);

test.each([
  ['five seconds with no renewal', looks(7, 0, 5000), true],
  ['less than that', looks(7, 0, 4750), false],
  ['a renewal between', [...looks(7, 0, 3000), ...looks(8, 3250, 8000)], false],
  ['an outage between', [...looks(7, 0, 3000), ...looks(7, 9000, 13_000)], false],
  ['five seconds after an outage', [...looks(7, 0, 3000), ...looks(7, 9000, 14_000)], true],
])('whether a lease has lapsed after %s', (_, seen, lapsed) => {
  expect(seen.reduce((vigil, [revision, now]) => watched(vigil, revision, now), undefined).lapsed).toBe(lapsed);
});

test.each([
  [{ asked: 1000, server: 1050, answered: 1002 }, 0],
  [{ asked: 1000, server: 3900, answered: 4000 }, 0],
  [{ asked: 1000, server: 61_001, answered: 1002 }, 60_000],
  [{ asked: 61_000, server: 1001, answered: 61_002 }, -60_000],
])("the server's clock, going by %j, is %i ms ahead", (stamp, offset) => {
  expect(offsetOf(stamp)).toBe(offset);
});
