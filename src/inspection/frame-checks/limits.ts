/* Normalising the light hides whatever fills the frame, so the frame as a whole has checks of its own. */
import type { FrameFault } from '../../contract/verdict.js';
import type { FrameLimits, Model } from '../model.js';
import { colourDifference } from './colour.js';
import { shadeOf, type FrameStatistics } from './statistics.js';

type Limits = Pick<Model, 'frameLimits' | 'rules'>;

export interface FailedCheck {
  reason: FrameFault | 'wrong_material' | 'defect';
  /** How far past its limit the frame is; above 1. */
  excess: number;
}

/** The place in a signature of the roughness between blocks. */
export const BETWEEN_BLOCKS = 8;

export function signatureDistance(a: number[], b: number[]): number {
  let max = 0;
  for (let i = 0; i < a.length; i++) max = Math.max(max, Math.abs(a[i] - b[i]));
  return max;
}

export function nearestSignature(signature: number[], among: number[][]) {
  let best = { nearest: signature, distance: Infinity };
  for (const nearest of among) {
    const distance = signatureDistance(signature, nearest);
    if (distance < best.distance) best = { nearest, distance };
  }
  return best;
}

/**
 * Blur never raises roughness. A slight blur lowers it at the finest lags and leaves the coarsest. A strong one
 * leaves only sensor noise, which is equally rough across and down.
 */
function isBlurred(signature: number[], change: number[], { frameLimits: { tolerance }, rules }: Limits) {
  // Nor does it change the hue, which follows the roughnesses.
  if (change.slice(BETWEEN_BLOCKS + 1).some((hue) => Math.abs(hue) > tolerance)) return false;
  const finest = Math.min(change[0], change[1]);
  if (finest > -tolerance / 2 || Math.max(...change) > tolerance / 2) return false;
  const directional = Math.abs(signature[2] - signature[3]) > tolerance;
  return change[BETWEEN_BLOCKS] > rules.blurCoarseFraction * finest || !directional;
}

/** How far a frame lies outside the good shades and colours; 1 or less within them. */
function shadeExcess(statistics: FrameStatistics, { shade, colours, maxDeltaE }: FrameLimits): number {
  const level = shadeOf(statistics);
  return Math.max(
    shade ? Math.max(shade.min / level, level / shade.max) : 0,
    colours && maxDeltaE ? colourDifference(statistics.colour, colours) / maxDeltaE : 0,
  );
}

/** What is wrong with the frame as a whole, if anything. The reason `defect` stands for a part's shape. */
export function checkFrame(statistics: FrameStatistics, model: Limits): FailedCheck | null {
  const { level, clipped, coverage, signature, shape } = statistics;
  const { frameLimits: limits, rules } = model;
  const fail = (reason: FailedCheck['reason'], excess: number) => ({
    reason,
    excess: Math.min(excess, rules.maxExcess),
  });
  if (level < limits.minLevel) return fail('dark', limits.minLevel / Math.max(level, 0));
  if (level > limits.maxLevel) return fail('blinded', level / limits.maxLevel);
  if (clipped > limits.maxClipped) return fail('blinded', clipped / limits.maxClipped);
  if (shape && limits.shape) {
    if (shape.unseen > limits.shape.unseen) return fail('too_little_material', 1 + shape.unseen);
    const misshapen = Math.max(
      shape.edgePx / limits.shape.edgePx,
      shape.sizePx / limits.shape.sizePx,
      shape.blocked / limits.shape.blocked,
    );
    // A part of the wrong shade may be hard to tell from the belt, so that comes first.
    const uneven = Math.max(shadeExcess(statistics, limits), shape.shadeRatio / limits.shape.shadeRatio);
    if (uneven > 1) return fail('wrong_material', uneven);
    if (misshapen > 1) return fail('defect', misshapen);
    // A part that is as dark as the belt is not found at all.
    if (shape.count < limits.shape.count)
      return fail('too_little_material', limits.shape.count / shape.count);
  } else if (coverage < limits.minCoverage) return fail('too_little_material', limits.minCoverage / coverage);
  const { nearest, distance } = nearestSignature(signature, limits.signatures);
  const offShade = shadeExcess(statistics, limits);
  if (distance <= limits.tolerance) return offShade > 1 ? fail('wrong_material', offShade) : null;
  const change = signature.map((value, i) => value - nearest[i]);
  const excess = distance / limits.tolerance;
  // Too little light shows as noise, and too much as lost contrast, while the coarse texture stays.
  const isNoisy = change[0] > 0 && Math.abs(change[BETWEEN_BLOCKS]) < limits.tolerance;
  if (isNoisy && level < rules.dimRatio * limits.medianLevel) return fail('dark', excess);
  if (level > Math.max(rules.brightRatio * limits.medianLevel, rules.brightLevel))
    return fail('blinded', excess);
  return fail(isBlurred(signature, change, model) ? 'blurred' : 'wrong_material', excess);
}
