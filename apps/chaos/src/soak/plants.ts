import type { Plant } from '../stage.js';

export const LEAKS: Record<string, Plant> = {};
