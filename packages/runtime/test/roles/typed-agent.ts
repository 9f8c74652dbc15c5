import { defineAgent } from 'troupe';

// Node cannot strip an enum, so this module loads only through a loader.
enum Prefix {
  Test = 'TEST_',
}

const atImport: string[] = Object.keys(process.env).filter((name) => name.startsWith(Prefix.Test));

export const typed = defineAgent(import.meta, { name: 'typed', on: { get: ({ self }) => self.reply(atImport) } });
