import type { Journal } from '@troupe/journal';
import { disk } from '../world/disk.js';

export const openJournal = async (): Promise<Journal> => disk.open();
