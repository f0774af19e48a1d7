import type { ScoreMap } from './grid.js';

/** A fixed scale, in shares of the threshold: clear up to `CLEAR_SHARE`, yellow at 1, red from `HOT_SHARE`. */
export const [CLEAR_SHARE, HOT_SHARE] = [0.6, 1.5];
export const COLOURS = {
  warm: [255, 214, 0],
  hot: [230, 0, 40],
  outline: [0, 229, 255],
  unseen: [20, 40, 110],
};
const MOST_OPAQUE = 140;

/** One RGBA pixel for each cell. */
export function heatPixels({ values }: ScoreMap, threshold: number): Uint8Array {
  const { warm, hot, unseen } = COLOURS;
  const pixels = new Uint8Array(4 * values.length);
  for (let cell = 0; cell < values.length; cell++) {
    const share = values[cell] / threshold;
    if (share <= CLEAR_SHARE && share !== -Infinity) continue;
    const heat = Math.min(Math.max((share - 1) / (HOT_SHARE - 1), 0), 1);
    for (let c = 0; c < 3; c++)
      pixels[4 * cell + c] = share < 0 ? unseen[c] : warm[c] + heat * (hot[c] - warm[c]);
    pixels[4 * cell + 3] = MOST_OPAQUE * Math.min(((share - CLEAR_SHARE) / (1 - CLEAR_SHARE)) ** 2, 1);
  }
  return pixels;
}
