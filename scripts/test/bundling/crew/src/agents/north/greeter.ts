import { readFileSync } from 'node:fs';
import { defineAgent } from 'troupe';

const greeting = readFileSync(new URL('./greeting.txt', import.meta.url), 'utf8').trim();

export default defineAgent(import.meta, { name: 'greeter', on: { greet: ({ self }) => self.reply(greeting) } });
