export type { NatsOptions } from './options.js';
