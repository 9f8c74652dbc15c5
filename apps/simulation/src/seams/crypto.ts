import { world } from '../world/world.js';

export * from 'node:crypto';

export const randomUUID = (): string => `uuid-${world.random.between(0, 2 ** 32)}`;
