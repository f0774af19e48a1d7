import type { LayerLearner } from './design.js';
import { toScore } from './fusion.js';
import type { Layer } from '../model.js';
import { mean, median, quantile } from '../statistics/summary.js';
import { peaksOf, weightedPeak, ZONES, type LayerPeaks, type FramePeaks } from './peaks.js';

/** The score of a layer's usual peak on good material; each spread above it adds 1. */
export const USUAL_SCORE = 3;
/** A peak's spread is at least this fraction of its median, even if the good frames hardly vary. */
const MIN_RELATIVE_SPREAD = 0.04;
/** A zone's weight is its ratio of mean squares to this power. It is over 0.5, since peaks rise faster than the RMS. */
const ZONE_POWER = 0.75;

function learnZones(samples: LayerPeaks[]): Layer['zones'] {
  const busy = (bin: number) =>
    quantile(samples.map(({ meanSquares }) => meanSquares[bin]).filter(Number.isFinite), 0.9);
  const middle = busy(2 * ZONES);
  // A zone that the frames are too small to have keeps its full weight.
  const weights = Array.from(
    { length: 2 * ZONES },
    (_, bin) => Math.min(1, (middle / busy(bin)) ** ZONE_POWER) || 1,
  );
  return { across: weights.slice(0, ZONES), down: weights.slice(ZONES) };
}

/** The median, and its distance to the 90th percentile, estimated from five percentiles to lower the noise. */
export function centreAndSpread(peaks: number[], robust = false): [number, number] {
  const centre = median(peaks);
  const ranks = [0, 0.05, 0.1, 0.15, 0.2].map((rank) => rank + (robust ? 0.6 : 0.7));
  // The largest of many values follows Gumbel's distribution.
  const gumbel = (rank: number) => Math.log(Math.log(0.5) / Math.log(rank));
  const spread =
    ((mean(ranks.map((rank) => quantile(peaks, rank))) - centre) * gumbel(0.9)) / mean(ranks.map(gumbel));
  return [centre, spread];
}

/**
 * A layer that states no least spread is above 0 wherever its window fits. If that is nowhere in most frames, as on a
 * small part, nothing tells its scale, and it gets one that mutes it.
 */
export const leastSpread = (centre: number, minSpread?: number) => minSpread ?? (centre === 0 ? 1e6 : 1e-6);

function withLeastSpread(peaks: number[], robust: boolean): [number, number] {
  const [centre, spread] = centreAndSpread(peaks, robust);
  return [centre, spread + MIN_RELATIVE_SPREAD * centre];
}

export function layerValues(frame: FramePeaks, layers: Layer[]): number[] {
  return layers.map((layer, index) => weightedPeak(peaksOf(frame, index), layer.zones));
}

export function layerScores(frame: FramePeaks, layers: Layer[]): number[] {
  return layerValues(frame, layers).map((value, index) => toScore(value, layers[index]));
}

/**
 * Puts all layers on one scale: that of the first if it has its own, as the papers' methods do.
 * Each layer's scores are lowered by its offset, in spreads. `robust` uses lower percentiles, so up to 20% of the frames may be defective; its scale is noisier.
 */
export function learnLayers(
  learners: LayerLearner[],
  frames: FramePeaks[],
  offsets: number[] = [],
  robust = false,
): Layer[] {
  let usualScore = USUAL_SCORE;
  let spreadScore = 1;
  return learners.map((learner, index) => {
    const { grid, feature, relative, sharp, show, zoned, minSpread } = learner;
    const samples = frames.map((frame) => peaksOf(frame, index));
    const zones = zoned ? learnZones(samples) : undefined;
    const peaks = samples.map((seen) => weightedPeak(seen, zones));
    if (learner.scale) {
      const cellMean = mean(samples.map((seen) => seen.mean));
      const cellVariance = mean(samples.map((seen) => seen.meanSquare)) - cellMean ** 2;
      const scale = learner.scale(cellMean, Math.sqrt(cellVariance));
      const scores = peaks.map((value) => toScore(value, scale));
      [usualScore, spreadScore] = withLeastSpread(scores, robust);
      return { grid, feature, ...scale };
    }
    const [centre, measured] = withLeastSpread(peaks, robust);
    const spread = Math.max(measured, leastSpread(centre, minSpread));
    const scale = {
      knee: Math.max(centre + (offsets[index] ?? 0) * spread, spread),
      kneeScore: usualScore,
      slope: spreadScore / spread,
    };
    return { grid, feature, relative, sharp, show, zones, ...scale };
  });
}
