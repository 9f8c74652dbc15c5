import { defineAgent, manifestOf } from 'troupe';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { analyst, chair, greedy, porter, worker } from './agents.js';

const CENTS = { type: 'object', properties: { cents: { type: 'integer' } }, required: ['cents'] };

test("a handler agent's manifest has what it takes, publishes and answers as JSON Schema, and what that needs", () => {
  const manifest = manifestOf(analyst);
  expect(manifest).toMatchObject({
    name: 'analyst',
    description: 'Adds up sales.',
    version: '2.1.0',
    capabilities: ['analytics'],
    input: { type: 'object', properties: { since: { type: 'number', default: 0 } } },
    takes: { 'sale.made': CENTS, 'total.asked': {} },
    publishes: { 'sales.total': CENTS },
    replies: { 'total.asked': CENTS },
  });
  expect(Object.keys(manifest.takes)).toEqual(['sale.made', 'total.asked']);
  expect(manifest.permissions).toEqual({ observes: ['sale.made'], publishes: ['sales.total'] });
  expect(JSON.parse(JSON.stringify(manifest))).toStrictEqual(manifest);
});

test("a statechart's manifest is read from its transitions and its actions, named ones too", () => {
  const { takes, publishes, permissions } = manifestOf(porter);
  expect(takes).toEqual({ 'door.knock': {} });
  expect(publishes).toEqual({ 'door.heard': {}, 'door.shut': {}, 'door.locked': {} });
  expect(permissions).toEqual({ observes: ['door.knock'], publishes: Object.keys(publishes) });
});

test('a window asks to observe what opens it and what it collects', () => {
  expect(manifestOf(chair).permissions).toEqual({ observes: ['motion.put', 'vote.*'] });
});

test('an agent that takes tasks asks to read and work on them', () => {
  expect(manifestOf(worker).permissions).toEqual({ observes: ['job'], reads: ['tasks'], changes: ['work'] });
});

test('each permission that a definition gives replaces the derived one, and leaves the others', () => {
  expect(manifestOf(greedy)).toMatchObject({
    publishes: { 'refund.*': {} },
    permissions: { observes: ['sale.made', 'pry'], publishes: ['refund.*'], secrets: ['BANK_KEY'] },
  });
});

test('a schema that JSON Schema cannot express, or that holds itself, still gives a manifest', () => {
  const tree = z.object({
    get children() {
      return z.array(tree);
    },
  });
  const events = { tree, when: z.string().transform(Date.parse), odd: z.custom(() => true) };
  const on = { tree() {}, when() {}, odd() {} };
  const { takes, replies } = manifestOf(defineAgent(import.meta, { name: 'odd', events, replies: events, on }));
  expect(takes.tree.properties.children.items).toEqual({ $ref: '#' });
  expect([takes.when, takes.odd, replies.when]).toEqual([{ type: 'string' }, {}, {}]);
});

test('what is no definition has no manifest', () => {
  expect(() => manifestOf({ name: 'analyst' })).toThrow(/takes what defineAgent returns/);
});
