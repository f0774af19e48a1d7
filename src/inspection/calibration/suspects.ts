import { median, quantile } from '../statistics/summary.js';

/** A suspect's log score is above the median by this many times the distance from median to upper quartile. */
const QUARTILE_GAPS = 6;
const MIN_FACTOR = 1.8;
const MAX_FRACTION = 0.2;

/** The frames whose score is far beyond what the spread of the others explains. */
export function findSuspects(scores: Map<number, number>): number[] {
  const logs = [...scores.values()].map(Math.log);
  const limit =
    median(logs) + Math.max(QUARTILE_GAPS * (quantile(logs, 0.75) - median(logs)), Math.log(MIN_FACTOR));
  return [...scores]
    .filter(([, score]) => Math.log(score) > limit)
    .sort(([, a], [, b]) => b - a)
    .slice(0, Math.ceil(MAX_FRACTION * scores.size))
    .map(([index]) => index);
}
