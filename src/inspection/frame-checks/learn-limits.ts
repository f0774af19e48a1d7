import {
  measuresOf,
  nearestSignature,
  signatureDistance,
  type Appearance,
  type Look,
} from './limits.js';
import type { Span } from '../model.js';
import { median, quantile } from '../statistics/summary.js';

const MAX_SIGNATURES = 64;
/** Light may halve or double, and roughness change by this factor, on however even a sample. */
const LEVEL_FACTOR = 2;
const LEAST_TOLERANCE = Math.log(1.35);
const SPARE_CLIPPED = 0.3;
const COVERAGE_FACTOR = 0.75;

/** Farthest first, so that a few signatures stand for all. */
function spreadOut(signatures: number[][]): number[][] {
  const chosen: number[][] = [];
  const gaps = signatures.map(() => Infinity);
  for (let next = 0; chosen.length < MAX_SIGNATURES && gaps[next] > 0.01;) {
    chosen.push(signatures[next]);
    signatures.forEach(
      (signature, i) =>
        (gaps[i] = Math.min(gaps[i], signatureDistance(signature, chosen[chosen.length - 1]))),
    );
    next = gaps.reduce((widest, gap, i) => (gap > gaps[widest] ? i : widest), 0);
  }
  return chosen;
}

/** The limits for a frame as a whole. A few odd frames in the sample do not widen them. */
export function learnAppearance(looks: Look[], folds: number[]): Appearance {
  // A signature counts as good only if frames from elsewhere in the sample come near it.
  const gaps = looks.map(({ signature }, i) => {
    const others = looks.filter((_, j) => folds[j] !== folds[i] && j % Math.ceil(looks.length / 300) === 0);
    return nearestSignature(
      signature,
      others.map((look) => look.signature),
    ).distance;
  });
  const tolerance = Math.max(LEAST_TOLERANCE, 3.5 * quantile(gaps, 0.8));
  const of = (key: 'level' | 'clipped' | 'coverage') => looks.map((look) => look[key]);
  const [leastLevel, mostLevel] = [
    quantile(of('level'), 0.15) / LEVEL_FACTOR,
    quantile(of('level'), 0.85) * LEVEL_FACTOR,
  ];
  const sound = looks.filter(
    ({ level }, i) => gaps[i] <= tolerance && level >= leastLevel && level <= mostLevel,
  );
  return {
    usualLevel: median(of('level')),
    leastLevel,
    mostLevel,
    mostClipped: Math.min(2 * quantile(of('clipped'), 0.95) + SPARE_CLIPPED, 0.9),
    leastCoverage: COVERAGE_FACTOR * quantile(of('coverage'), 0.05),
    signatures: spreadOut(sound.map((look) => look.signature)),
    tolerance,
  };
}

export function usualMeasures(looks: Look[]): { brightness: Span; sharpness: Span } {
  const span = (key: 'brightness' | 'sharpness') => {
    const values = looks.map((look) => measuresOf(look)[key]);
    return { low: quantile(values, 0.1), middle: median(values), high: quantile(values, 0.9) };
  };
  return { brightness: span('brightness'), sharpness: span('sharpness') };
}
