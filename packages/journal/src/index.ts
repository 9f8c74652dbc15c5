export type * from './journal.js';
export { openJournal, readJournal } from './open.js';
