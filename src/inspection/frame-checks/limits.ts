import { inspectedMean, sampledRowStep } from '../roi/area.js';
import type { Grid } from '../extractor.js';
import type { FrameFault, FrameMeasures } from '../result.js';

/*
 * Normalising the light hides whatever fills the frame, so the frame as a whole has checks of its own.
 */

export interface Look {
  /** Mean grey level of the inspected blocks. */
  level: number;
  /** The share of them that is white. */
  clipped: number;
  /** The share of the frame that is inspected. */
  coverage: number;
  /** Logarithms of roughness at eight lags and between blocks, then two scaled hues. */
  signature: number[];
}

/** The looks that good frames have. */
export interface Appearance {
  usualLevel: number;
  leastLevel: number;
  mostLevel: number;
  mostClipped: number;
  leastCoverage: number;
  signatures: number[][];
  /** How far any entry of a signature may lie from that of the nearest good one. */
  tolerance: number;
}

export interface LookFault {
  reason: FrameFault | 'wrong_material';
  /** How far past its limit the frame is; above 1. */
  excess: number;
}

const WHITE_LEVEL = 250;
/** What rounding to grey levels gives a blank surface. */
export const LEAST_ROUGHNESS = 0.004;
/** A hue's shift by 0.05, which the eye just notices, weighs as much as a third more roughness. */
const HUE_WEIGHT = 6;
const BETWEEN_BLOCKS = 8;

/** The mean for each lag of a `roughness` channel. */
export function meanRoughness({ rows, features, values }: Grid): number[] {
  return Array.from({ length: features }, (_, lag) => {
    let [sum, count] = [0, 0];
    for (let at = 2 * lag; at < 2 * features * rows; at += 2 * features) {
      sum += values[at];
      count += values[at + 1];
    }
    return sum / Math.max(count, 1);
  });
}

export function measureLook(
  blocks: Grid,
  mask: Uint8Array | null,
  coverage: number,
  roughness: number[],
): Look {
  const { columns, rows, features, values } = blocks;
  const level = inspectedMean(blocks, 0, mask);
  let [count, white, steps] = [0, 0, 0];
  for (let y = 1, step = sampledRowStep(blocks); y < rows; y += step) {
    for (let x = 1; x < columns; x++) {
      const block = y * columns + x;
      if (mask && !(mask[block] && mask[block - 1] && mask[block - columns])) continue;
      const at = y * features * columns + x;
      count++;
      if (values[at] > WHITE_LEVEL) white++;
      steps += Math.abs(values[at] - values[at - 1]) + Math.abs(values[at] - values[at - features * columns]);
    }
  }
  count = Math.max(count, 1);
  const hues = [1, 2].map((feature) =>
    feature < features ? HUE_WEIGHT * inspectedMean(blocks, feature, mask) : 0,
  );
  const textures = [...roughness, steps / count / (level + 1)].map((value) =>
    Math.log(value + LEAST_ROUGHNESS),
  );
  return { level, clipped: white / count, coverage, signature: [...textures, ...hues] };
}

export function measuresOf({ level, signature }: Look): FrameMeasures {
  // Lag 2 against lag 4: at lag 1, the sensor's noise would hide a loss of detail.
  return {
    brightness: level / 255,
    sharpness: Math.exp((signature[2] + signature[3] - signature[6] - signature[7]) / 2),
  };
}

export function signatureDistance(a: number[], b: number[]): number {
  let most = 0;
  for (let i = 0; i < a.length; i++) most = Math.max(most, Math.abs(a[i] - b[i]));
  return most;
}

export function nearestSignature(
  signature: number[],
  among: number[][],
): { nearest: number[]; distance: number } {
  let best = { nearest: signature, distance: Infinity };
  for (const nearest of among) {
    const distance = signatureDistance(signature, nearest);
    if (distance < best.distance) best = { nearest, distance };
  }
  return best;
}

/**
 * Blur adds no detail. A little takes the finest and leaves the coarsest; much defocus takes all but the
 * sensor's noise, which has no direction.
 */
function looksBlurred(signature: number[], change: number[], tolerance: number): boolean {
  const finest = Math.min(change[0], change[1]);
  if (finest > -tolerance / 2 || Math.max(...change) > tolerance / 2) return false;
  const directional = Math.abs(signature[2] - signature[3]) > tolerance;
  return change[BETWEEN_BLOCKS] > 0.8 * finest || !directional;
}

/** What is wrong with the frame as a whole, if anything. */
export function judgeLook(look: Look, usual: Appearance): LookFault | null {
  const fault = (reason: LookFault['reason'], excess: number) => ({ reason, excess: Math.min(excess, 100) });
  if (look.level < usual.leastLevel) return fault('dark', usual.leastLevel / Math.max(look.level, 0));
  if (look.level > usual.mostLevel) return fault('blinded', look.level / usual.mostLevel);
  if (look.clipped > usual.mostClipped) return fault('blinded', look.clipped / usual.mostClipped);
  if (look.coverage < usual.leastCoverage)
    return fault('too_little_material', usual.leastCoverage / look.coverage);
  const { nearest, distance } = nearestSignature(look.signature, usual.signatures);
  if (distance <= usual.tolerance) return null;
  const change = look.signature.map((value, i) => value - nearest[i]);
  const excess = distance / usual.tolerance;
  // Too little light shows as noise, and too much as lost contrast, while the coarse texture stays.
  const dim = look.level < 0.7 * usual.usualLevel && Math.abs(change[BETWEEN_BLOCKS]) < usual.tolerance;
  if (dim && change[0] > 0) return fault('dark', excess);
  if (look.level > Math.max(1.3 * usual.usualLevel, 200)) return fault('blinded', excess);
  return fault(looksBlurred(look.signature, change, usual.tolerance) ? 'blurred' : 'wrong_material', excess);
}
