import type { Calibration } from '../model.js';
import { mean, peak, quantile } from '../statistics/summary.js';

export const DEFAULT_RATE = 0.01;
export const GLARING_WARNING =
  'Above the ceiling of its recipe, this threshold may let glaring defects pass.';
export const MAX_RECORDED_FRAMES = 5000;

/** The tail is fitted to this top fraction of the scores. */
const TAIL_FRACTION = 1 / 3;
const MIN_TAIL = 7;
const MAX_TAIL = 60;
/** New material strays further than the sample from which its tail was estimated. */
const TAIL_ALLOWANCE = 1.25;
/** A few very even frames do not show that the line is so even: the fall is at least this, over the root of their number, of its start. */
const MIN_FALL = 0.55;
/** No threshold lies further above the highest good score. */
const MAX_OVER_GOOD = 1.5;
/** Glaring defects of other shapes may score this much less than the painted ones. */
const GLARING_MARGIN = 1.5;
/** With this many good frames expected above the threshold, nine trainings in ten land within a factor of two. */
const SETTLING_EXCEEDANCES = 6;

/**
 * How many independent frames a run of scores is worth. Neighbouring frames of a video show the same
 * material, so their ranks are correlated. A correlation that chance explains is ignored.
 */
export function independentCount(scores: number[]): number {
  const count = scores.length;
  const ranks: number[] = [];
  [...scores.keys()]
    .sort((a, b) => scores[a] - scores[b])
    .forEach((index, rank) => (ranks[index] = rank - (count - 1) / 2));
  const covariance = (lag: number) =>
    ranks.reduce((sum, rank, i) => sum + (i >= lag ? rank * ranks[i - lag] : 0), 0);
  let inflation = 1;
  for (let lag = 1; lag < count / 4; lag++) {
    const correlation = covariance(lag) / covariance(0);
    if (correlation < 2.5 / Math.sqrt(count)) break;
    inflation += 2 * correlation;
  }
  return Math.max(1, Math.round(count / inflation));
}

/** The highest scores are taken to fall off exponentially: `fraction` of them lie above `start`, by `fall` on average. */
function fitTail(scores: number[]) {
  const sorted = scores.toSorted((a, b) => b - a);
  const count = Math.min(
    Math.max(MIN_TAIL, Math.round(TAIL_FRACTION * sorted.length)),
    MAX_TAIL,
    sorted.length - 1,
  );
  const start = sorted[count];
  const measured = TAIL_ALLOWANCE * (mean(sorted.slice(0, count)) - start);
  const fall = Math.max(measured, (MIN_FALL * start) / Math.sqrt(sorted.length));
  return { fraction: (count + 1) / (sorted.length + 1), start, fall };
}

/** The score that a fraction `rate` of new good frames exceeds. */
export function scoreAtRate(rate: number, scores: number[]): number {
  const { fraction, start, fall } = fitTail(scores);
  return rate >= fraction ? quantile(scores, 1 - rate) : start + fall * Math.log(fraction / rate);
}

/** The fraction of new good frames that score above `threshold`. */
export function rateAtScore(threshold: number, scores: number[]): number {
  const { fraction, start, fall } = fitTail(scores);
  if (threshold <= start) return scores.filter((score) => score > threshold).length / scores.length;
  return fraction * Math.exp((start - threshold) / fall);
}

/**
 * The highest threshold that any aim may set: near what good material has scored, and under the scores of
 * glaring defects. Those do not lower it below the default aim's, where they would cost many good parts.
 */
export function ceilingFor(scores: number[], glaringScores: number[]): number {
  const underGlaring = Math.max(
    Math.min(...glaringScores) / GLARING_MARGIN,
    scoreAtRate(DEFAULT_RATE, scores),
  );
  return Math.min(MAX_OVER_GOOD * peak(scores), underGlaring);
}

/** The threshold for an aim, and the rate to expect from it, which is higher where the ceiling holds it down. */
export function thresholdFor(rate: number, { scores, ceiling }: Pick<Calibration, 'scores' | 'ceiling'>) {
  const threshold = scoreAtRate(rate, scores);
  return threshold <= ceiling
    ? { threshold, expectedRate: rate }
    : { threshold: ceiling, expectedRate: rateAtScore(ceiling, scores) };
}

/** A defect reaches as far as its cells lie a third of the way from the usual score to the threshold. */
export function lowThresholdFor(threshold: number, usualScore: number): number {
  return Math.min(threshold, (2 * usualScore + threshold) / 3);
}

/** How many more frames would settle a rate to within a factor of two, and the nearest rate that a recording can. */
export function framesToSettle(rate: number, frames: number, independentFrames: number) {
  const exceedances = (SETTLING_EXCEEDANCES * frames) / independentFrames;
  const settledRate = Math.max(rate, exceedances / Math.max(MAX_RECORDED_FRAMES, frames));
  return { settledRate, moreFrames: Math.max(0, Math.round(exceedances / settledRate) - frames) };
}
