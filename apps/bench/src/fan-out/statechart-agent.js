// @ts-check
import { defineAgent } from 'troupe';
import { tallyMachine } from './tally-machine.js';

export const statechartAgent = defineAgent(import.meta, { name: 'statechart', logic: tallyMachine });
