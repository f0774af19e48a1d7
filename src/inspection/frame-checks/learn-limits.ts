import type { FrameLimits } from '../model.js';
import type { ShapeErrors } from '../parts/faults.js';
import { RULES, type Rules } from '../rules.js';
import { median, quantile } from '../statistics/summary.js';
import { BETWEEN_BLOCKS, checkFrame, nearestSignature, signatureDistance } from './limits.js';
import { measuresOf, shadeOf, type FrameStatistics } from './statistics.js';

const MAX_SIGNATURES = 128;
/** Light may halve or double, and roughness change by 35%, even if the good frames hardly vary. */
const LEVEL_FACTOR = 2;
const MIN_TOLERANCE = Math.log(1.35);
/** A part may be this much darker or lighter than the darkest and the lightest good ones. */
const SHADE_FACTOR = 1.3;
const SPARE_NOISE_LEVELS = 1;
/** The mean absolute second difference of white noise with a deviation of 1. */
const ROUGHNESS_OF_NOISE = Math.sqrt(12 / Math.PI);
const SPARE_CLIPPED = 0.3;
const COVERAGE_FACTOR = 0.75;
/** An edge is found to a pixel or so, and a size has two edges. */
const MIN_LEARNT_PX = 2;
/** About one good part in a thousand lies this many spreads above the median, or twice as far from the usual size as nine in ten do. */
const EDGE_SPREADS = 3.5;
const SIZE_FACTOR = 2;
/** Parts that are further off than this many times the median are badly found, and must not widen the tolerance. */
const MAX_OVER_USUAL = 2.5;
const UNSEEN_FACTOR = 1.5;
/** A filled slot has 0.5, and a filled round hole 1. */
const MAX_BLOCKED = 0.35;
const ACCEPTED_MARGIN = 1.1;
const MIN_LOT_FRAMES = 3;

/** Nothing finer can be measured. */
export const MIN_TOLERANCE_PX = 0.5;
export const MIN_DELTA_E = 0.1;

/** What the user has set, in place of what the good frames would give. */
export interface Tolerances {
  edgePx?: number;
  sizePx?: number;
  deltaE?: number;
}

function learnShapeLimits(frames: FrameStatistics[]): FrameLimits['shape'] {
  const shapes = frames.flatMap(({ shape }) => shape ?? []);
  if (shapes.length === 0) return undefined;
  const of = (key: keyof ShapeErrors) => shapes.map((shape) => shape[key]);
  const high = (key: keyof ShapeErrors, rank: number) =>
    Math.min(quantile(of(key), rank), MAX_OVER_USUAL * Math.max(median(of(key)), MIN_LEARNT_PX / 2));
  const [usualPx, highPx] = [median(of('edgePx')), high('edgePx', 0.85)];
  const rounded = (px: number) => Math.ceil(10 * Math.max(px, MIN_LEARNT_PX)) / 10;
  return {
    edgePx: rounded(Math.max(usualPx + EDGE_SPREADS * (highPx - usualPx), 1.5 * usualPx)),
    sizePx: rounded(SIZE_FACTOR * high('sizePx', 0.9)),
    unseen: UNSEEN_FACTOR * quantile(of('unseen'), 0.85),
    blocked: MAX_BLOCKED,
    shadeRatio: SHADE_FACTOR * quantile(of('shadeRatio'), 0.9),
    count: Math.max(Math.floor(quantile(of('count'), 0.05)), 1),
  };
}

export function checkTolerances({ edgePx, sizePx }: Tolerances, hasShape: boolean): void {
  if (!hasShape && (edgePx ?? sizePx) !== undefined)
    throw new Error(
      'A tolerance for the edge or the size needs parts of one shape, and the good images of this recipe show none. If they lie on a belt, teach it with images of the empty belt too.',
    );
}

export function withTolerances(limits: FrameLimits, tolerances: Tolerances): FrameLimits {
  const { shape, colours, maxDeltaE } = limits;
  const { edgePx, sizePx, deltaE } = tolerances;
  checkTolerances(tolerances, shape !== undefined);
  if (!colours && deltaE !== undefined)
    throw new Error('This recipe does not know the colour of its material. Teach it again.');
  return {
    ...limits,
    shape: shape && { ...shape, edgePx: edgePx ?? shape.edgePx, sizePx: sizePx ?? shape.sizePx },
    maxDeltaE: deltaE ?? maxDeltaE,
  };
}

/** Farthest-point sampling: a few signatures that cover all. */
function spreadOut(signatures: number[][]): number[][] {
  const chosen: number[][] = [];
  let gaps = signatures.map(() => Infinity);
  for (let next = 0; chosen.length < MAX_SIGNATURES && gaps[next] > 0.01;) {
    chosen.push(signatures[next]);
    gaps = gaps.map((gap, i) => Math.min(gap, signatureDistance(signatures[i], signatures[next])));
    next = gaps.reduce((widest, gap, i) => (gap > gaps[widest] ? i : widest), 0);
  }
  return chosen;
}

/** The signature with a little more noise, as from a warm sensor. On smooth material, that is much of the roughness. */
function withNoise({ signature, level }: FrameStatistics): number[] {
  const noise = (ROUGHNESS_OF_NOISE * SPARE_NOISE_LEVELS) / Math.max(level, 1);
  const floor = RULES.roughnessFloor;
  return signature.map((value, index) =>
    index < BETWEEN_BLOCKS ? Math.log(Math.hypot(Math.exp(value) - floor, noise) + floor) : value,
  );
}

/** A few odd frames in the sample do not widen the limits. */
export function learnFrameLimits(frames: FrameStatistics[], folds: number[]): FrameLimits {
  // A signature counts as good only if frames from another fold come near it.
  const signatures = frames.map((frame) => frame.signature);
  const gaps = signatures.map((signature, i) => {
    const others = signatures.filter(
      (_, j) => folds[j] !== folds[i] && j % Math.ceil(frames.length / 300) === 0,
    );
    return nearestSignature(signature, others).distance;
  });
  const tolerance = Math.max(MIN_TOLERANCE, 3.5 * quantile(gaps, 0.8));
  const of = (key: 'level' | 'clipped' | 'coverage') => frames.map((frame) => frame[key]);
  const minLevel = quantile(of('level'), 0.15) / LEVEL_FACTOR;
  const maxLevel = quantile(of('level'), 0.85) * LEVEL_FACTOR;
  const sound = frames.filter(
    ({ level }, i) => gaps[i] <= tolerance && level >= minLevel && level <= maxLevel,
  );
  return {
    medianLevel: median(of('level')),
    minLevel,
    maxLevel,
    shade: {
      min: quantile(frames.map(shadeOf), 0.01) / SHADE_FACTOR,
      max: quantile(frames.map(shadeOf), 0.99) * SHADE_FACTOR,
    },
    maxClipped: Math.min(2 * quantile(of('clipped'), 0.95) + SPARE_CLIPPED, 0.9),
    minCoverage: COVERAGE_FACTOR * quantile(of('coverage'), 0.05),
    signatures: spreadOut(sound.flatMap((frame) => [frame.signature, withNoise(frame)])),
    tolerance,
    shape: learnShapeLimits(frames),
  };
}

/** The fraction of good frames that fail a check, each by the limits of the other folds, after `adjust`. */
export function rateOfFailedChecks(
  frames: FrameStatistics[],
  folds: number[],
  adjust = (limits: FrameLimits) => limits,
): number {
  const failed = [...new Set(folds)].flatMap((fold) => {
    const isOther = (_: unknown, index: number) => folds[index] !== fold;
    const frameLimits = adjust(learnFrameLimits(frames.filter(isOther), folds.filter(isOther)));
    return frames.filter(
      (frame, index) => folds[index] === fold && checkFrame(frame, { frameLimits, rules: RULES }),
    );
  });
  return failed.length / frames.length;
}

export function baselineOf(frames: FrameStatistics[]) {
  const percentiles = (key: 'brightness' | 'sharpness') => {
    const values = frames.map((frame) => measuresOf(frame)[key]);
    return { low: quantile(values, 0.1), middle: median(values), high: quantile(values, 0.9) };
  };
  return { brightness: percentiles('brightness'), sharpness: percentiles('sharpness') };
}

/** Widens the limits as far as a good frame needs that they take for the wrong material. */
export function acceptMaterial(limits: FrameLimits, statistics: FrameStatistics, rules: Rules): void {
  if (checkFrame(statistics, { frameLimits: limits, rules })?.reason !== 'wrong_material') return;
  const { signatures, shade, colours } = limits;
  const level = shadeOf(statistics);
  signatures.push(statistics.signature);
  if (shade) {
    shade.min = Math.min(shade.min, level / ACCEPTED_MARGIN);
    shade.max = Math.max(shade.max, level * ACCEPTED_MARGIN);
  }
  colours?.push(statistics.colour);
}

/** The indices of the frames that are of the wrong material, and like enough others to be a lot. A stray is none. */
export function findNewLot(
  frames: FrameStatistics[],
  model: { frameLimits: FrameLimits; rules: Rules },
): number[] {
  const wrong = [...frames.keys()].filter(
    (index) => checkFrame(frames[index], model)?.reason === 'wrong_material',
  );
  const areAlike = (one: FrameStatistics, other: FrameStatistics) =>
    Math.abs(Math.log(shadeOf(one) / shadeOf(other))) <= Math.log(ACCEPTED_MARGIN) &&
    signatureDistance(one.signature, other.signature) <= model.frameLimits.tolerance;
  return wrong.filter(
    (index) => wrong.filter((other) => areAlike(frames[index], frames[other])).length >= MIN_LOT_FRAMES,
  );
}
