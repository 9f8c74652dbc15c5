export { type Host, type HostOptions, startHost } from './hosts/start-host.js';
export type { NatsOptions } from './options.js';
