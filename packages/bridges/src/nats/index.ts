export { type Host, type HostOptions, startHost } from './hosts/start-host.js';
export { type MoveOptions, type MoveReport, moveTeam } from './move.js';
export type { NatsOptions } from './options.js';
