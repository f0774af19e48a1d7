import type { Measurement } from '../model.js';
import type { LayerLearner } from './design.js';

/** For each of OUTLINE_FAULTS. An edge is found to a pixel or two, and a width to a few. */
const MIN_SPREADS = [1.5, 1.5, 3, 2, 0.04];

/** Every detector checks the outline of material whose edge is in view. */
export function outlineLayers({ area }: Measurement): LayerLearner[] {
  return area.background
    ? MIN_SPREADS.map((minSpread, feature) => ({ grid: 'outline', feature, minSpread }))
    : [];
}
