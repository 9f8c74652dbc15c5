import { type Figure, figure, type Unit } from '../scenario.js';
import type { TimedSide } from './sides.js';

export function throughput({ label, samples }: TimedSide, unit: Unit = 'deliveries/s'): Figure {
  const rates = samples.map(({ count, ms }) => (count / ms) * 1000);
  return figure(label, unit, rates);
}
