// A second process. It opens the journal in the dir that it is given, commits one record, and closes when told to.
import type { TroupeError } from '@troupe/core';
import { openJournal } from '../src/index.js';

try {
  const journal = await openJournal(process.argv[2]);
  await journal.commit({ events: [], records: [['state', 'writer', 'was here']] });
  process.on('message', () => journal.close().then(() => process.send?.('closed')));
  process.send?.('open');
} catch (error) {
  process.send?.((error as TroupeError).code);
}
