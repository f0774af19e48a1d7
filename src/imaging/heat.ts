import type { ScoreMap } from './grid.js';

/** A fixed scale, as ratios to the threshold: clear up to `CLEAR_RATIO`, yellow at 1, red from `HOT_RATIO`. */
export const CLEAR_RATIO = 0.6;
export const HOT_RATIO = 1.5;
export const COLOURS = {
  warm: [255, 214, 0],
  hot: [230, 0, 40],
  outline: [0, 229, 255],
  unseen: [20, 40, 110],
  leftOut: [0, 70, 255],
};
const MAX_OPACITY = 140;

export const rgb = (colour: number[]) => `rgb(${colour.join(' ')})`;

/** One RGBA pixel for each cell. */
export function heatPixels({ values }: ScoreMap, threshold: number): Uint8Array {
  const { warm, hot, unseen } = COLOURS;
  const pixels = new Uint8Array(4 * values.length);
  for (let cell = 0; cell < values.length; cell++) {
    const ratio = values[cell] / threshold;
    if (ratio <= CLEAR_RATIO && ratio !== -Infinity) continue;
    const heat = Math.min(Math.max((ratio - 1) / (HOT_RATIO - 1), 0), 1);
    for (let c = 0; c < 3; c++)
      pixels[4 * cell + c] = ratio < 0 ? unseen[c] : warm[c] + heat * (hot[c] - warm[c]);
    pixels[4 * cell + 3] = MAX_OPACITY * Math.min(((ratio - CLEAR_RATIO) / (1 - CLEAR_RATIO)) ** 2, 1);
  }
  return pixels;
}
