// @ts-check
import { existsSync, writeFileSync } from 'node:fs';
import { defineAgent } from 'troupe';

/** A thread that spins takes no message, so files say when it has begun and when it is to end. */
export const spinner = defineAgent(import.meta, {
  name: 'spinner',
  on: {
    spin({ event, self }) {
      const from = Date.now();
      writeFileSync(event.data.begun, '');
      while (!existsSync(event.data.end)) for (const until = Date.now() + 50; Date.now() < until; );
      self.reply({ from, until: Date.now() });
    },
  },
});
