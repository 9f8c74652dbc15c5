import type { Plant } from '../stage.js';

export const BUGS: Record<string, Plant> = {};
