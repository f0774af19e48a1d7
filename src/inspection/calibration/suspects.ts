import { median, quantile } from '../statistics/summary.js';

/** How many times further above the median than the upper quartile, in logarithms, a defective frame scores. */
const QUARTILE_GAPS = 6;
const LEAST_FACTOR = 1.8;
const MAX_SHARE = 0.2;

/** The frames whose score is far beyond what the spread of the others explains. */
export function findSuspects(scores: Map<number, number>): number[] {
  const logs = [...scores.values()].map(Math.log);
  const limit =
    median(logs) + Math.max(QUARTILE_GAPS * (quantile(logs, 0.75) - median(logs)), Math.log(LEAST_FACTOR));
  return [...scores]
    .filter(([, score]) => Math.log(score) > limit)
    .sort(([, a], [, b]) => b - a)
    .slice(0, Math.ceil(MAX_SHARE * scores.size))
    .map(([index]) => index);
}
