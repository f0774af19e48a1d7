import { median } from '../statistics/summary.js';

/** A suspect scores this many times the median, and lies this many times as far above it as any frame that is kept. */
const MIN_FACTOR = 1.8;
const MIN_GAP = 2.5;
const MAX_FRACTION = 0.2;

/**
 * The frames that a clear gap parts from the others. Where the scores only trail off, the highest are unusual good
 * material: the line will show such parts too, and the threshold must allow for them.
 */
export function findSuspects(scores: number[]): number[] {
  const usual = median(scores);
  const highest = [...scores.keys()].sort((a, b) => scores[b] - scores[a]);
  const last = highest
    .slice(0, Math.ceil(MAX_FRACTION * scores.length))
    .findLastIndex(
      (index, rank) =>
        scores[index] > MIN_FACTOR * usual &&
        scores[index] - usual > MIN_GAP * (scores[highest[rank + 1]] - usual),
    );
  return highest.slice(0, last + 1);
}
