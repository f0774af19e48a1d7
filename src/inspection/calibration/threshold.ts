import { mean, quantile } from '../statistics/summary.js';

/** The tail is fitted to this top fraction of the scores. */
const TAIL_FRACTION = 0.25;
const MIN_TAIL = 5;
const MAX_TAIL = 40;
/** However small the sample, its fitted tail is followed down to this rate. */
const FITTED_RATE = 0.01;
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

/**
 * The score that a fraction `rate` of new good frames exceeds. The highest scores are taken to fall off
 * exponentially, and the result allows for having estimated that fall from so few.
 */
export function thresholdFor(rate: number, scores: number[], independent = scores.length): number {
  const logs = scores.map(Math.log).sort((a, b) => b - a);
  const count = Math.min(
    Math.max(MIN_TAIL, Math.round(TAIL_FRACTION * logs.length)),
    MAX_TAIL,
    logs.length - 1,
  );
  const fraction = (count + 1) / (logs.length + 1);
  if (rate >= fraction) return quantile(scores, 1 - rate);
  const start = logs[count];
  const fall = mean(logs.slice(0, count)) - start;
  const samples = Math.max(MIN_TAIL, (count * independent) / logs.length);
  const fitted = Math.max(rate, Math.min(FITTED_RATE, 1 / logs.length));
  const threshold = Math.exp(start + fall * samples * ((fraction / fitted) ** (1 / samples) - 1));
  // Far beyond the sample, that allowance would grow until glaring defects pass. So from there on, the threshold
  // rises only with the logarithm of the rate, as the maximum of many values does.
  return threshold * (1 + fall * Math.log(fitted / rate));
}

/** How many independent frames settle a false-reject rate to within a factor of two. */
export function framesToSettle(rate: number): number {
  return Math.ceil(SETTLING_EXCEEDANCES / rate);
}
