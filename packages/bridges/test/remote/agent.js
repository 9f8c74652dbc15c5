import { a2aAgent } from 'troupe/a2a';
import { specOf } from './spec.js';

export const remote = a2aAgent(import.meta, specOf(import.meta.url));
