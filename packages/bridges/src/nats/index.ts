export { type MoveOptions, type MoveReport, moveTeam } from './move.js';
export type { NatsOptions } from './options.js';
