/* The mean colour of a frame, read as sRGB, and its distance from the taught ones. */
import { diff, rgb_to_lab } from 'color-diff';
import { median } from '../statistics/summary.js';

/** As in the addon, where it calms the hues of dark blocks. */
const HUE_DAMPING = 24;
const LUMA_WEIGHTS = [77, 150, 29].map((weight) => weight / 256);

export type Lab = [number, number, number];

/** From a grey level and the two hues of a block: red against blue, and green against both. */
export function labOf(level: number, [red, green]: number[], light: number): Lab {
  // Each channel is a third of their sum, plus its part of the two hues.
  const offsets = [red / 2 - green / 3, (2 * green) / 3, -red / 2 - green / 3];
  const lumaOffset = offsets.reduce((sum, offset, channel) => sum + LUMA_WEIGHTS[channel] * offset, 0);
  const sum = (level - HUE_DAMPING * lumaOffset) / (1 / 3 + lumaOffset);
  const [R, G, B] = offsets.map((offset) => Math.max(sum / 3 + offset * (sum + HUE_DAMPING), 0) / light);
  const { L, a, b } = rgb_to_lab({ R, G, B });
  return [L, a, b];
}

/** CIEDE2000, to the nearest of the taught colours. */
export function colourDifference(colour: Lab, taught: Lab[]): number {
  const named = ([L, a, b]: Lab) => ({ L, a, b });
  return Math.min(...taught.map((other) => diff(named(colour), named(other))));
}

export const usualColour = (colours: Lab[]) =>
  [0, 1, 2].map((axis) => Number(median(colours.map((colour) => colour[axis])).toFixed(2)) + 0) as Lab;
