import type { LayerLearner } from '../detectors/detector.js';
import { toScore, type Layer } from '../fusion.js';
import { mean, median, quantile } from '../statistics/summary.js';
import { ZONES } from '../zones.js';
import { evidenceOf, weightedPeak, type Evidence, type FrameEvidence } from './layer-peaks.js';

/** The score of a layer's usual peak on good material; each spread above it adds 1. */
const USUAL_SCORE = 3;
/** However even the sample, a peak's spread is at least this share of it. */
const LEAST_RELATIVE_SPREAD = 0.04;
/** A busy zone's peaks rise faster than its root mean square, for which this would be one half. */
const ZONE_POWER = 0.75;

function learnZones(evidence: Evidence[]): Layer['zones'] {
  const busy = (bin: number) =>
    quantile(evidence.map(({ busyness }) => busyness[bin]).filter(Number.isFinite), 0.9);
  const middle = busy(2 * ZONES);
  // A zone that the frames are too small to have keeps its full weight.
  const weights = Array.from(
    { length: 2 * ZONES },
    (_, bin) => Math.min(1, (middle / busy(bin)) ** ZONE_POWER) || 1,
  );
  return { across: weights.slice(0, ZONES), down: weights.slice(ZONES) };
}

/** The median, and the way from it to the 90th percentile, judged from several percentiles for steadiness. */
function centreAndSpread(peaks: number[], robust: boolean): [number, number] {
  const centre = median(peaks);
  const shares = [0, 0.05, 0.1, 0.15, 0.2].map((share) => share + (robust ? 0.6 : 0.7));
  // The largest of many values follows Gumbel's distribution.
  const gumbel = (share: number) => Math.log(Math.log(0.5) / Math.log(share));
  const spread =
    ((mean(shares.map((share) => quantile(peaks, share))) - centre) * gumbel(0.9)) / mean(shares.map(gumbel));
  return [centre, spread + LEAST_RELATIVE_SPREAD * centre];
}

export function frameScore(frame: FrameEvidence, layers: Layer[]): number {
  return Math.max(
    ...layers.map((layer, i) => toScore(weightedPeak(evidenceOf(frame, i), layer.zones), layer)),
  );
}

/**
 * Puts all layers on one scale: that of the first if it has its own, as the papers' methods do.
 * `robust` bears a fifth of the frames being defective, at the price of a noisier scale.
 */
export function learnLayers(learners: LayerLearner[], frames: FrameEvidence[], robust = false): Layer[] {
  let [usualScore, spreadScore] = [USUAL_SCORE, 1];
  return learners.map((learner, index) => {
    const { grid, feature, relative, sharp, zoned, handicap = 0, leastSpread = 1e-6 } = learner;
    const evidence = frames.map((frame) => evidenceOf(frame, index));
    const zones = zoned ? learnZones(evidence) : undefined;
    const peaks = evidence.map((seen) => weightedPeak(seen, zones));
    if (learner.scale) {
      const cellMean = mean(evidence.map((seen) => seen.mean));
      const scale = learner.scale(
        cellMean,
        Math.sqrt(mean(evidence.map((seen) => seen.meanSquare)) - cellMean ** 2),
      );
      [usualScore, spreadScore] = centreAndSpread(
        peaks.map((value) => toScore(value, scale)),
        robust,
      );
      return { grid, feature, ...scale };
    }
    const [centre, measured] = centreAndSpread(peaks, robust);
    const spread = Math.max(measured, leastSpread);
    return {
      grid,
      feature,
      relative,
      sharp,
      zones,
      knee: centre + handicap * spread,
      kneeScore: usualScore,
      slope: spreadScore / spread,
    };
  });
}
