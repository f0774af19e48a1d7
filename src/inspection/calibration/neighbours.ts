/* Neighbouring frames of a recording show the same material, so whatever is measured in them is correlated. */
import { mean } from '../statistics/summary.js';

/** A correlation under this, over the root of the number of values, may be chance. */
const CHANCE_CORRELATION = 2.5;

/** Centred on 0. Equal values share their rank, since their order says nothing. */
function ranksOf(values: number[]): number[] {
  const sorted = values.toSorted((a, b) => a - b);
  const [firsts, lasts] = [new Map<number, number>(), new Map<number, number>()];
  sorted.forEach((value, rank) => {
    if (!firsts.has(value)) firsts.set(value, rank);
    lasts.set(value, rank);
  });
  return values.map((value) => ((firsts.get(value) ?? 0) + (lasts.get(value) ?? 0) - values.length + 1) / 2);
}

/** How many frames in a row are worth one independent frame. Each has the same measures, in the order of recording. */
export function framesPerIndependent(frames: number[][]): number {
  const series = frames[0].map((_, measure) => ranksOf(frames.map((measures) => measures[measure])));
  const covariance = (lag: number) =>
    mean(
      series.map((ranks) => ranks.reduce((sum, rank, i) => sum + (i >= lag ? rank * ranks[i - lag] : 0), 0)),
    );
  // Measures of one frame move together, so many count as no more than two.
  const byChance = CHANCE_CORRELATION / Math.sqrt(frames.length * Math.min(series.length, 2));
  let span = 1;
  for (let lag = 1; lag < frames.length / 4; lag++) {
    const correlation = covariance(lag) / covariance(0);
    if (!(correlation >= byChance)) break;
    span += 2 * correlation;
  }
  return span;
}

/** How many independent frames a run of scores is worth. */
export function independentCount(scores: number[]): number {
  return Math.max(1, Math.round(scores.length / framesPerIndependent(scores.map((score) => [score]))));
}
