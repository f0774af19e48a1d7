import { z } from 'zod';
import type { Detector } from '../detector.js';
import { fit } from './fit.js';
import { CombinedFusion } from './fusion.js';
import { recipeShape, type CombinedModel } from './model.js';
import { revise } from './revise.js';

const DEFAULT_STEPS = 1600;

function wholeNumber(min: number, max: number) {
  const error = `expected a whole number from ${min} to ${max}`;
  return z.coerce.number(error).int(error).min(min, error).max(max, error);
}

const options = z.strictObject({
  steps: wholeNumber(10, 100_000)
    .default(DEFAULT_STEPS)
    .meta({ flag: '--steps <n>', description: `the network's training steps (default: ${DEFAULT_STEPS})` }),
  seed: wholeNumber(0, 2 ** 31)
    .default(0)
    .meta({ flag: '--seed <n>', description: "the start of the network's random choices (default: 0)" }),
});

/** The default: a small network and self-reference, beside filter energies, lines, paths and broad measures. */
export const combined: Detector<typeof options> = {
  options,
  recipeShape,
  // A faint crack shows in pieces.
  gapPx: 24,
  minSidePx: () => 64,
  fit,
  fusion: (model) => new CombinedFusion(model),
  revise,
  learnsDefects: (model: CombinedModel) => model.memory !== undefined,
};
