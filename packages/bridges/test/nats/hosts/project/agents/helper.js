import { defineAgent } from 'troupe';

export const helper = defineAgent(import.meta, {
  name: 'helper',
  on: { read: ({ self }) => self.reply({ url: import.meta.url, pid: process.pid }) },
});
