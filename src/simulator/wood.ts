import { NoiseRows, type Texture } from './noise.js';
import { between, type Random } from './random.js';

const STEPS_PER_PX = 8;
const SWAY_PX = 16;

/** Grey levels across the grain: each year darkens slowly into late wood, then turns light at once. */
function growthRings(lengthPx: number, random: Random): Float32Array {
  const profile = new Float32Array(lengthPx * STEPS_PER_PX);
  for (let start = -Math.floor(random() * 9 * STEPS_PER_PX); start < profile.length;) {
    const steps = Math.round(between(random, 9, 21) * STEPS_PER_PX);
    const depth = between(random, 34, 52);
    for (let step = Math.max(0, -start); step < steps && start + step < profile.length; step++) {
      const year = step / steps;
      const edge = Math.min(1, (steps - step) / (2.5 * STEPS_PER_PX));
      profile[start + step] = 168 - depth * year * year * edge * 1.3;
    }
    start += steps;
  }
  return profile;
}

/** A planed board with its grain running from left to right. */
export const wood: Texture = (width, height, random) => {
  const rings = growthRings(height + 2 * SWAY_PX + 2, random);
  const sways = new NoiseRows(width, 310, 130, random);
  const fibres = new NoiseRows(width, 19, 1.6, random);
  return (row, y) => {
    const sway = sways.next();
    const fibre = fibres.next();
    for (let x = 0; x < width; x++) {
      const ring = rings[((y + 1 + SWAY_PX * (1 + sway[x])) * STEPS_PER_PX) | 0];
      row[x] = ring + 13 * fibre[x];
    }
  };
};
