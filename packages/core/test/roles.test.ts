import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  denial,
  excessOf,
  matchesAny,
  NO_ROLE,
  type Permission,
  permits,
  type Role,
  type Sight,
  sees,
  withSight,
} from '../src/index.js';
import { between, check, range } from './check.js';

const TYPES = ['a', 'a.b', 'a.b.c', 'a.z', 'ab', 'z', 'troupe.task.done', 'troupe.task.z', 'troupe.z'];
const PATTERNS = ['*', 'a', 'a.*', 'a.b', 'a.b.*', 'ab', 'troupe.*', 'troupe.task.*', 'troupe.task.done'];

/** For each permission: what a role may list, and the acts that are tried, among them one that no role names. */
const WORLD: Partial<Record<Permission, [listed: string[], acts: string[]]>> = {
  observes: [PATTERNS, TYPES],
  publishes: [PATTERNS, TYPES],
  contacts: [
    ['*', 'x', 'y'],
    ['x', 'y', 'z', NO_ROLE],
  ],
  reads: [
    ['*', 'tasks', 'audit'],
    ['tasks', 'notes', 'audit'],
  ],
  tools: [
    ['*', 'files', 'files__read', 'pay'],
    ['files__read', 'files__z', 'pay', 'z'],
  ],
  secrets: [
    ['A', 'B'],
    ['A', 'B'],
  ],
};
const permissions = Object.entries(WORLD) as [Permission, [string[], string[]]][];

const anyRole = fc.record(
  Object.fromEntries(permissions.map(([permission, [listed]]) => [permission, fc.subarray(listed, { maxLength: 2 })])),
  { requiredKeys: [] },
) as fc.Arbitrary<Role>;

const actsOf = (role: Role): string[] =>
  permissions.flatMap(([permission, [, acts]]) =>
    acts.filter((act) => permits(role, permission, act)).map((act) => `${permission} ${act}`),
  );

test.each<[Role, Permission, string, boolean]>([
  [{ publishes: ['a.*'] }, 'publishes', 'a.b', true],
  [{ publishes: ['a.*'] }, 'publishes', 'ab', false],
  [{ publishes: ['a.*'] }, 'observes', 'a.b', false],
  [{ observes: ['*'] }, 'observes', 'troupe.dead-letter', false],
  [{ observes: ['*'] }, 'observes', 'troupe.task.done', false],
  [{ reads: ['tasks'] }, 'observes', 'troupe.task.done', true],
  [{}, 'observes', 'troupe.agent.joined', true],
  [{ reads: ['*'] }, 'reads', 'audit', false],
  [{ contacts: ['*'] }, 'contacts', NO_ROLE, true],
  [{ tools: ['files'] }, 'tools', 'files__read', true],
  [{ tools: ['files__read'] }, 'tools', 'files__write', false],
  [{ tools: ['file'] }, 'tools', 'files__read', false],
])('under %j, %s %s is %s', (role, permission, item, allowed) => {
  expect(permits(role, permission, item)).toBe(allowed);
});

test('an empty role permits nothing', () => {
  expect(actsOf({})).toEqual([]);
});

test('a role has an excess over another exactly when it can do something that the other cannot', () => {
  check(
    fc.property(anyRole, anyRole, anyRole, (given, some, more) => {
      for (const held of [some, given, { ...given, ...more }]) {
        const beyond = actsOf(given).filter((act) => !actsOf(held).includes(act));
        expect(excessOf(given, held) === undefined).toBe(beyond.length === 0);
      }
    }),
  );
});

test('an event is judged by the patterns that held at its seq, through any changes', () => {
  const anyPatterns = fc.subarray(PATTERNS, { maxLength: 2 });
  check(
    fc.property(anyPatterns, fc.array(fc.tuple(between(1, 4), anyPatterns), { maxLength: 5 }), (first, changes) => {
      let sights: Sight[] = [{ patterns: first }];
      let current = first;
      const held: string[][] = [];
      for (const [events, patterns] of changes) {
        held.push(...range(events).map(() => current));
        sights = withSight(sights, held.length, patterns);
        current = patterns;
      }
      for (const [at, patterns] of [...held, current].entries()) {
        expect(TYPES.filter((type) => sees(sights, type, at + 1))).toEqual(
          TYPES.filter((type) => matchesAny(patterns, type)),
        );
      }
    }),
  );
});

test('a denial names the agent, the act, the role and the list that lacks it', () => {
  expect(denial('ann', 'writer', 'stops', 'lead')).toBe(
    '"ann" may not stop an agent with the role "lead": its role "writer" does not have that in `stops`.',
  );
});
