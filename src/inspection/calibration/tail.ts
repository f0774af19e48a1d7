/* The highest of many values, such as a frame's score, follows Gumbel's distribution in its upper tail. */
import { mean, quantile } from '../statistics/summary.js';

/** The tail is fitted to this top fraction of the scores. */
const TAIL_FRACTION = 1 / 3;
const MIN_TAIL = 7;
const MAX_TAIL = 60;
/** A score counts for no more than this many tail scales, over the root of its rank, beyond its expected place. */
const OUTLIER_SCALES = 2;
/** Frames that hardly vary do not show that the line is so even: the scale is at least this fraction of the tail's start. */
const MIN_RELATIVE_SCALE = 0.03;
/** A sample shows a rate if it has this many scores beyond it. */
const MIN_SHOWN = 3;

/** The standard Gumbel value that this fraction exceeds. */
export const gumbelAbove = (fraction: number) => -Math.log(-Math.log1p(-fraction));
/** Where the value of this rank, from 0 for the highest, is expected. After Gringorten. */
export const expectedGumbel = (rank: number, count: number) => gumbelAbove((rank + 0.56) / (count + 0.12));

export interface Sample {
  scores: number[];
  /** How many independent frames they are worth. */
  independent: number;
  /** The least scale of the tail, if the detector's unit tells one. */
  minScale?: number;
}

/** `fraction` of the scores lie above `start`. `certainty` is the number of independent ones that `scale` rests on. */
function fitTail({ scores, independent, minScale = 0 }: Sample) {
  const sorted = scores.toSorted((a, b) => b - a);
  const total = sorted.length;
  const count = Math.min(Math.max(MIN_TAIL, Math.round(TAIL_FRACTION * total)), MAX_TAIL, total - 1);
  const start = sorted[count];
  const expected = sorted
    .slice(0, count)
    .map((_, rank) => expectedGumbel(rank, total) - expectedGumbel(count, total));
  // One strange frame must not lift the threshold for all.
  let scale = Infinity;
  for (let round = 0; round < 4; round++) {
    const highest = (rank: number) => scale * (expected[rank] + OUTLIER_SCALES / Math.sqrt(rank + 1));
    scale = mean(expected.map((_, rank) => Math.min(sorted[rank] - start, highest(rank)))) / mean(expected);
  }
  return {
    start,
    scale: Math.max(scale, minScale, MIN_RELATIVE_SCALE * start),
    fraction: (count + 1) / (total + 1),
    certainty: Math.max((count * independent) / total, Math.min(count, MIN_TAIL)),
  };
}

/** The score that a fraction `rate` of new good frames exceeds. It allows for the error of the tail's own scale. */
export function scoreAtRate(rate: number, sample: Sample): number {
  const { fraction, start, scale, certainty } = fitTail(sample);
  if (rate >= fraction) return quantile(sample.scores, 1 - rate);
  const fitted =
    start + scale * certainty * Math.expm1((gumbelAbove(rate) - gumbelAbove(fraction)) / certainty);
  // Where the sample itself shows the rate, a tail that is heavier than Gumbel's needs no guessing.
  return rate * sample.scores.length >= MIN_SHOWN
    ? Math.max(fitted, quantile(sample.scores, 1 - rate))
    : fitted;
}

/** The fraction of new good frames that score above `threshold`. */
export function rateAtScore(threshold: number, sample: Sample): number {
  const { fraction, start, scale, certainty } = fitTail(sample);
  const seen = sample.scores.filter((score) => score > threshold).length;
  if (threshold <= start) return seen / sample.scores.length;
  const gumbel = gumbelAbove(fraction) + certainty * Math.log1p((threshold - start) / (scale * certainty));
  return -Math.expm1(-Math.exp(-gumbel));
}
