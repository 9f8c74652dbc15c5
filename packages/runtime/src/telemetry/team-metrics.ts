// What the runtime itself measures.
import type { Attributes, Metric } from '@troupe/core';
import type { Hub } from '../hub/hub.js';
import type { Member } from '../hub/tree/member.js';
import { statusOf } from '../hub/views.js';
import { type Gauge, Names } from './metrics.js';

export const STEP_DURATION: Metric = {
  name: 'troupe.step.duration',
  unit: 's',
  description: 'How long steps took, with what they waited for.',
  buckets: [0.0001, 0.0005, 0.001, 0.005, 0.01, 0.05, 0.1, 0.5, 1, 5, 10, 30, 60, 300],
};

export const RESTARTS: Metric = {
  name: 'troupe.agent.restarts',
  unit: '{restart}',
  description: 'How often agents were restarted.',
};

export const DEAD_LETTERS: Metric = {
  name: 'troupe.dead_letters',
  unit: '{event}',
  description: 'The events that could not be handled.',
};

export function gaugesOf(
  hub: Pick<Hub, 'roster' | 'starts' | 'subscribers'>,
  about: (member: Member) => Attributes,
): Gauge[] {
  const subscriptions = new Names();
  const { members } = hub.roster;
  return [
    {
      metric: { name: 'troupe.mailbox.depth', unit: '{event}', description: 'The events that wait for agents.' },
      *read() {
        for (const member of members.values()) yield [member.mailbox.depth - member.record.skips.length, about(member)];
      },
    },
    {
      metric: { name: 'troupe.agents', unit: '{agent}', description: 'How many agents have each status.' },
      *read() {
        for (const member of members.values())
          yield [1, { ...about(member), 'troupe.agent.status': statusOf(hub, member) }];
      },
    },
    {
      metric: {
        name: 'troupe.subscription.depth',
        unit: '{event}',
        description: 'The events that wait for durable subscriptions.',
      },
      *read() {
        for (const [name, depth] of hub.subscribers.depths())
          yield [depth, { 'troupe.subscription.name': subscriptions.of(name) }];
      },
    },
  ];
}
