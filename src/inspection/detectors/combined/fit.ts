import { layerValues, learnLayers } from '../../layers/scales.js';
import { Trainer } from '../../layers/trainer.js';
import type { Layer, Measurement } from '../../model.js';
import { FAINT_PAINTERS } from '../../painted/faint.js';
import { GROSS_PAINTERS } from '../../painted/gross.js';
import { mean } from '../../statistics/summary.js';
import type { Fit, Suspects, Task } from '../detector.js';
import { designSources } from './design.js';
import { learnNetwork, NETWORK_LAYER } from './network.js';
import { surveyMaterial } from './survey.js';
import {
  learnFusion,
  minTailScale,
  scoreOf,
  SOFT_MAX_OFFSET,
  type Evidence,
  type Source,
} from './weights.js';

/** A draft has this fraction of the steps. */
const DRAFT_STEPS = 1 / 3;
/** Two spreads above the usual peak. */
const CONFIRMING_SCORE = 5;

/**
 * The network scores the frames that it learnt from lower, and closer together, than new ones. This gives theirs the
 * mean and the scatter of the held-out frames' peaks.
 */
function asIfUnseen(peaks: number[], held: Set<number>): number[] {
  const [unseen, seen] = [true, false].map((isHeld) => {
    const some = peaks.filter((_, frame) => held.has(frame) === isHeld);
    const centre = mean(some);
    return {
      centre,
      scatter: mean(some.map((peak) => Math.abs(peak - centre))) + NETWORK_LAYER.minSpread / 10,
    };
  });
  const gain = Math.max(unseen.scatter / seen.scatter, 1);
  return peaks.map((peak, frame) =>
    held.has(frame) ? peak : Math.max(unseen.centre, seen.centre) + gain * (peak - seen.centre),
  );
}

/**
 * One measure alone often soars on unusual good material, such as a mesh that happens to lie square. So a frame is
 * defective only if two agree, or one sees it that has no second.
 */
function isConfirmed(layerScores: number[], sources: Source[]): boolean {
  const witnesses = sources.filter((_, source) => layerScores[source] > CONFIRMING_SCORE);
  return (
    new Set(witnesses.map(({ grid }) => grid)).size > 1 ||
    witnesses.some(({ soleOffset }) => soleOffset !== undefined)
  );
}

export async function fit(task: Task<{ steps: number; seed: number }>): Promise<Fit | Suspects> {
  const { set, base, options, defects, isDraft } = task;
  const survey = await surveyMaterial(set, base);
  const trainer = new Trainer(task, await designSources(set, base, survey));
  const suspects = await trainer.findSuspects({
    isConfirmed: (scores) => isConfirmed(scores, trainer.layers),
  });
  if (suspects.size > 0) return suspects;

  const steps = Math.ceil(options.steps * (isDraft ? DRAFT_STEPS : 1));
  const network = await learnNetwork(set, base, { level: survey.level, steps, seed: options.seed, defects });
  trainer.add(network.channel, NETWORK_LAYER);
  const { measurement, folds, peaks } = await trainer.crossValidate();
  const held = new Set(network.held);
  const unseen = folds.map((fold) => ({ ...fold, held: fold.held.filter((frame) => held.has(frame)) }));
  const trials = await trainer.paint(unseen, { ...GROSS_PAINTERS, ...FAINT_PAINTERS });

  const zoned = learnLayers(trainer.layers, peaks);
  const good = peaks.map((own) => layerValues(own, zoned));
  const last = zoned.length - 1;
  asIfUnseen(
    good.map((own) => own[last]),
    held,
  ).forEach((peak, frame) => (good[frame][last] = peak));
  const evidence: Evidence = {
    sources: trainer.layers,
    good,
    folds: set.folds,
    painted: trials.map(({ kind, peaks: own }) => ({
      kind,
      isGross: kind in GROSS_PAINTERS,
      peaks: own && layerValues(own, zoned),
    })),
    known: (defects ? await trainer.measureDefects(measurement, defects) : []).map((own) =>
      layerValues(own, zoned),
    ),
  };
  const { scales, scores } = learnFusion(evidence);
  const layers = zoned.map((layer, source): Layer => ({ ...layer, ...scales[source] }));
  const scoring = (measured: Measurement) => ({
    ...measured,
    layers,
    softMaxOffset: SOFT_MAX_OFFSET,
    memory: network.memory,
  });
  return {
    scoring: scoring(measurement),
    folds: unseen.map((fold) => ({ held: fold.held, scoring: scoring(fold.measurement) })),
    scores,
    minScale: minTailScale(scores.length),
    statistics: trainer.statistics,
    grossTrials: evidence.painted
      .filter(({ isGross }) => isGross)
      .map(({ kind, peaks: own }) => ({ kind, score: own ? scoreOf(own, scales) : Infinity })),
    evidence,
  };
}
