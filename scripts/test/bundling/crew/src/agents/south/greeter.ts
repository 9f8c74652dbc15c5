import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { defineAgent } from 'troupe';

const greeting = readFileSync(join(import.meta.dirname, 'greeting.txt'), 'utf8').trim();

export default defineAgent(import.meta, { name: 'greeter', on: { greet: ({ self }) => self.reply(greeting) } });
