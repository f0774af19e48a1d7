import { isInspected, valueAt, type Grid, type Mask } from '../../imaging/grid.js';
import type { ShapeErrors } from '../parts/faults.js';
import { inspectedMean, sampledRowStep } from '../roi/area.js';
import type { Rules } from '../rules.js';
import { labOf, type Lab } from './colour.js';

export interface FrameStatistics {
  /** Mean grey level of the inspected blocks. */
  level: number;
  /** The fraction of them that is white. */
  clipped: number;
  /** The fraction of the frame that is inspected. */
  coverage: number;
  /** Logarithms of roughness at eight lags and between blocks, then two scaled hues. */
  signature: number[];
  /** The grey level of the reference patch or the background; NaN if there is none. */
  referenceLevel: number;
  /** What that says of the light's strength against that in training, or else null. */
  light: number | null;
  /** Under the light of training. */
  colour: Lab;
  shape?: ShapeErrors;
}

/** The mean for each lag of a `roughness` channel. */
export function meanRoughness(bands: Grid): number[] {
  return Array.from({ length: bands.features }, (_, lag) => {
    let [sum, count] = [0, 0];
    for (let y = 0; y < bands.rows; y++) {
      sum += valueAt(bands, 0, y, lag);
      count += valueAt(bands, 1, y, lag);
    }
    return sum / Math.max(count, 1);
  });
}

export function measureFrame(
  blocks: Grid,
  mask: Mask | null,
  roughness: number[],
  rules: Rules,
  light: number | null,
) {
  const level = inspectedMean(blocks, 0, mask);
  let [count, white, steps] = [0, 0, 0];
  for (let y = 1, step = sampledRowStep(blocks); y < blocks.rows; y += step) {
    for (let x = 1; x < blocks.columns; x++) {
      if (!(isInspected(mask, x, y) && isInspected(mask, x - 1, y) && isInspected(mask, x, y - 1))) continue;
      const value = valueAt(blocks, x, y);
      count++;
      if (value > rules.clipLevel) white++;
      steps += Math.abs(value - valueAt(blocks, x - 1, y)) + Math.abs(value - valueAt(blocks, x, y - 1));
    }
  }
  count = Math.max(count, 1);
  const hues = [1, 2].map((at) => (at < blocks.features ? inspectedMean(blocks, at, mask) : 0));
  const textures = [...roughness, steps / count / (level + 1)].map((value) =>
    Math.log(value + rules.roughnessFloor),
  );
  const signature = [...textures, ...hues.map((hue) => rules.hueWeight * hue)];
  return { level, clipped: white / count, signature, light, colour: labOf(level, hues, light ?? 1) };
}

/** The grey level that the material would have under the light of training. */
export const shadeOf = ({ level, light }: FrameStatistics) => level / (light ?? 1);

export const meanHues = ({ signature }: FrameStatistics) => signature.slice(-2);

export function measuresOf({ level, signature }: FrameStatistics) {
  // Lag 2 against lag 4: at lag 1, the sensor's noise would hide a loss of detail.
  const sharpness = Math.exp((signature[2] + signature[3] - signature[6] - signature[7]) / 2);
  return { brightness: level / 255, sharpness };
}
