import type { Calibration } from '../model.js';
import { peak, quantile } from '../statistics/summary.js';
import { rateAtScore, scoreAtRate, type Sample } from './tail.js';

export const DEFAULT_RATE = 0.01;
export const GROSS_WARNING = 'Above the ceiling of its recipe, this threshold may let gross defects pass.';
export const MAX_RECORDED_FRAMES = 5000;

/** No threshold lies further above the highest good score. */
const MAX_OVER_GOOD = 1.5;
/** Gross defects of other shapes may score this much less than the painted ones. */
const GROSS_MARGIN = 1.5;
/** One painted defect in so many may be hidden by chance, as a black one in a shadow. */
const HIDDEN_FRACTION = 0.02;
/** The scores keep this share of a target, however many good frames the frame checks stop. */
const MIN_SCORE_SHARE = 0.5;
/** A count of good frames over the threshold is no chance if it exceeds the expected one by so many deviations. */
const CHANCE_DEVIATIONS = 2;
/** With this many good frames expected above the threshold, nine trainings in ten land within a factor of two. */
const SETTLING_EXCEEDANCES = 6;

/**
 * The highest threshold that any target may set: near what good material has scored, and under the scores of
 * gross defects. Those do not lower it below the default target's, where they would cost many good parts.
 */
export function ceilingFor(sample: Sample, grossScores: number[]): number {
  const lowest = grossScores.length > 0 ? quantile(grossScores, HIDDEN_FRACTION) : Infinity;
  const underGross = Math.max(lowest / GROSS_MARGIN, scoreAtRate(DEFAULT_RATE, sample));
  return Math.min(MAX_OVER_GOOD * peak(sample.scores), underGross);
}

/** The fraction of good parts that are stopped in any way: by their score, or by a check of the whole frame. */
export function expectedRateAt(threshold: number, calibration: Omit<Calibration, 'ceiling'>): number {
  const { scores, checkRate } = calibration;
  const fitted = rateAtScore(threshold, calibration);
  const [seen, expected] = [scores.filter((score) => score > threshold).length, fitted * scores.length];
  // Material with rare, strong blemishes has more frames up there than the fitted tail explains.
  const isHeavy = seen > expected + CHANCE_DEVIATIONS * Math.sqrt(expected) && seen > 1;
  return Math.min((isHeavy ? seen / scores.length : fitted) + checkRate, 1);
}

/** The threshold for a target false-reject rate, and the rate to expect from it, which may be higher. */
export function thresholdFor(rate: number, calibration: Calibration) {
  const byScore = Math.max(rate - calibration.checkRate, MIN_SCORE_SHARE * rate);
  const threshold = Math.min(scoreAtRate(byScore, calibration), calibration.ceiling);
  const expectedRate = expectedRateAt(threshold, calibration);
  return { threshold, expectedRate: expectedRate > 1.001 * rate ? expectedRate : rate };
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
