// @ts-check
import { defineTeam } from 'troupe';
import { handlerAgent } from '../throughput/handler-agent.js';
import { namesFor } from '../throughput/publisher.js';

export const names = namesFor(100);

export default defineTeam({ name: 'fan-out', children: names.map((name) => ({ agent: handlerAgent, name })) });
