/*
 * The one rule of fusion. A source's peak is measured against the tail of its peaks on held-out good frames, and then
 * lowered by the logarithm of its weight. The weight is its share of the painted and known defects that it finds on
 * this surface. So a source that sees nothing here spends almost none of the false rejects.
 */
import { expectedGumbel, gumbelAbove, scoreAtRate } from '../../calibration/tail.js';
import { DEFAULT_RATE } from '../../calibration/threshold.js';
import type { LayerLearner } from '../../layers/design.js';
import { toScore } from '../../layers/fusion.js';
import { centreAndSpread, leastSpread, USUAL_SCORE } from '../../layers/scales.js';
import type { Scale } from '../../model.js';
import { mean, quantile } from '../../statistics/summary.js';
import { pool } from './fusion.js';

/** A spread is the distance from the median of a source's good peaks to their 90th percentile. */
export const FUSION = {
  /** A spread is widened by this fraction of the median, since the light and the focus drift. */
  driftFraction: 0.055,
  /** A source whose highest good peaks, this fraction of them, lie further out than its spread explains gets a wider one. */
  tailFraction: 0.12,
  /** A source finds a defect at this many spreads. */
  foundSpreads: 4,
  /** How much a gross painted defect counts, beside a faint one. */
  grossShare: 1,
  /** How much all known defects count, beside all painted ones. */
  knownShare: 4,
  /** A source is lowered by this many spreads for each factor of e in its weight. */
  weightSpreads: 1.25,
  /** A reserve layer starts this many spreads lower. */
  reserveSpreads: 3,
  /** Each kind of gross defect should score this many times the threshold. */
  grossMargin: 1.3,
  /** Making it so may stop this fraction of the good frames. */
  guardRate: 0.01,
};

const MIN_WEIGHT = 0.02;
/** A guard stops nothing within this many spreads, and is lowered by the next number of its own. */
const MIN_GUARD_SPREADS = 2;
const GUARD_OFFSET = 6;
/** A kind is judged by this quantile of its trials, so that one hidden site does not decide. */
const LOW_RANK = 0.1;
/** Below this score, a source's scale runs straight to 0. */
const KNEE_SCORE = 0.5;
export const SOFT_MAX_OFFSET = 1;
/** One source's tail falls by e in about half a spread. A small sample whose scores fall much faster is even by chance. */
export const minTailScale = (frames: number) => Math.min(2.5 / Math.sqrt(frames), 0.3);

export interface Source extends LayerLearner {
  /** It is there for gross defects of a kind that the others miss, and seldom the first to see a real one. */
  reserve?: boolean;
  /** The level that its values count from, if that is not 0. */
  origin?: number;
  /** No other source sees its defects, and none like them is painted. So it is not weighed, but lowered by this. */
  soleOffset?: number;
}

/** Each list of numbers has the peak of every source in one frame. */
export interface Evidence {
  sources: Source[];
  /** Each by a model that had not seen it. */
  good: number[][];
  folds: number[];
  /** `peaks` is null if a check of the whole frame stopped it. */
  painted: { kind: string; isGross: boolean; peaks: number[] | null }[];
  known: number[][];
}

interface Tail {
  centre: number;
  spread: number;
}

function fitTails(
  sources: Source[],
  good: number[][],
  { tailFraction, driftFraction }: typeof FUSION,
): Tail[] {
  const count = Math.max(2, Math.round(tailFraction * good.length));
  const top = mean(Array.from({ length: count }, (_, rank) => expectedGumbel(rank, good.length)));
  const expected = (top - gumbelAbove(0.5)) / (gumbelAbove(0.1) - gumbelAbove(0.5));
  return sources.map(({ minSpread, origin = 0 }, source) => {
    const peaks = good.map((own) => own[source]).sort((a, b) => b - a);
    const [centre, measured] = centreAndSpread(peaks);
    const spread = measured + driftFraction * Math.abs(centre - origin);
    return {
      centre,
      spread: Math.max(
        spread,
        leastSpread(centre, minSpread),
        (mean(peaks.slice(0, count)) - centre) / expected,
      ),
    };
  });
}

/** A source is lowered by `offset` spreads. One that guards against a gross defect has a `spread` of its own. */
interface Weight {
  offset: number;
  spread?: number;
}

function scalesOf(tails: Tail[], weights: Weight[]): Scale[] {
  return tails.map((tail, source) => {
    const { centre, spread, offset } = { ...tail, ...weights[source] };
    const zeroAt = centre + (offset - USUAL_SCORE) * spread;
    const knee = Math.max(zeroAt + KNEE_SCORE * spread, spread / 2);
    return { knee, kneeScore: (knee - zeroAt) / spread, slope: 1 / spread };
  });
}

export const scoreOf = (peaks: number[], scales: Scale[]) =>
  pool(
    peaks.map((peak, source) => toScore(peak, scales[source])),
    { softMaxOffset: SOFT_MAX_OFFSET },
  );

function weigh({ sources, painted, known }: Evidence, tails: Tail[], constants: typeof FUSION): Weight[] {
  const { foundSpreads, grossShare, knownShare, weightSpreads, reserveSpreads } = constants;
  const worths = tails.map(({ centre, spread }, source) => {
    const found = (peaks: number[]) =>
      1 / (1 + Math.exp(1.5 * (foundSpreads - (peaks[source] - centre) / spread)));
    const ofPainted = painted.map(({ peaks, isGross }) =>
      peaks ? found(peaks) * (isGross ? grossShare : 1) : 0,
    );
    return (
      mean([Number.EPSILON, ...ofPainted]) + (known.length > 0 ? knownShare * mean(known.map(found)) : 0)
    );
  });
  const best = Math.max(...worths);
  return sources.map(({ reserve, soleOffset }, source) => {
    const weighed = -weightSpreads * Math.log(Math.max(worths[source] / best, MIN_WEIGHT));
    return { offset: soleOffset ?? weighed + (reserve ? reserveSpreads : 0) };
  });
}

/**
 * If this kind of gross defect would pass, the source that tells it best from good material gets a steep scale. That
 * reaches the threshold between the two, and adds nothing to the scores of usual frames.
 */
function guard(
  trials: number[][],
  good: number[][],
  tails: Tail[],
  weights: Weight[],
  constants: typeof FUSION,
): void {
  const { grossMargin, guardRate } = constants;
  const low = (values: number[]) => quantile(values, LOW_RANK);
  const scales = scalesOf(tails, weights);
  const scores = good.map((peaks) => scoreOf(peaks, scales));
  const threshold = scoreAtRate(DEFAULT_RATE, {
    scores,
    independent: scores.length,
    minScale: minTailScale(good.length),
  });
  if (low(trials.map((peaks) => scoreOf(peaks, scales))) >= grossMargin * threshold) return;
  const candidates = tails.map(({ centre, spread }, source) => {
    const rises = good.map((peaks) => peaks[source] - centre).sort((a, b) => b - a);
    const spared = Math.max(rises[Math.round(guardRate * good.length)], MIN_GUARD_SPREADS * spread);
    return { source, spared, ratio: low(trials.map((peaks) => peaks[source] - centre)) / spared };
  });
  const { source, spared, ratio } = candidates.reduce((best, other) =>
    other.ratio > best.ratio ? other : best,
  );
  // Where there is no room for the whole margin, good frames and gross defects share what there is.
  const failing = spared * Math.max(ratio / grossMargin, Math.sqrt(ratio));
  const failingScore = threshold + SOFT_MAX_OFFSET;
  if (ratio > 1 && toScore(tails[source].centre + failing, scales[source]) < failingScore)
    weights[source] = { offset: GUARD_OFFSET, spread: failing / (failingScore - USUAL_SCORE + GUARD_OFFSET) };
}

/** The sources' scales, and for each good frame its score by scales that had not seen it. */
export function learnFusion(evidence: Evidence, constants = FUSION): { scales: Scale[]; scores: number[] } {
  const { sources, good, folds } = evidence;
  const tails = fitTails(sources, good, constants);
  const weights = weigh(evidence, tails, constants);
  const gross = evidence.painted.filter(({ isGross, peaks }) => isGross && peaks);
  for (const kind of new Set(gross.map((trial) => trial.kind))) {
    const trials = gross.flatMap((trial) => (trial.kind === kind && trial.peaks ? [trial.peaks] : []));
    guard(trials, good, tails, weights, constants);
  }
  const byFold = new Map(
    [...new Set(folds)].map((fold) => {
      const others = good.filter((_, frame) => folds[frame] !== fold);
      return [fold, scalesOf(fitTails(sources, others, constants), weights)];
    }),
  );
  return {
    scales: scalesOf(tails, weights),
    scores: good.map((peaks, frame) => scoreOf(peaks, byFold.get(folds[frame]) ?? [])),
  };
}
