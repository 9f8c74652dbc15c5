export type * from './journal.js';
export { refuseIfMoved } from './moved.js';
export { openForMove, openJournal, readJournal } from './open.js';
