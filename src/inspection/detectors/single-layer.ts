/* What the papers' methods share: one channel gives the score, and the outline may raise it. */
import type { ChannelLearner, LayerLearner } from '../layers/design.js';
import { Fusion } from '../layers/fusion.js';
import { outlineLayers } from '../layers/outline.js';
import { relaxFor } from '../layers/relax.js';
import { layerScores, learnLayers } from '../layers/scales.js';
import { Trainer } from '../layers/trainer.js';
import type { Model } from '../model.js';
import { GROSS_PAINTERS } from '../painted/gross.js';
import type { Detector, Fit, Suspects, Task } from './detector.js';

/** For each of OUTLINE_FAULTS, by how many spreads it scores lower, so that it seldom sets the threshold. */
const OUTLINE_OFFSETS = [1, 1.5, 2, 3, 3];

const fusion = (model: Model) => new Fusion(model);

export const singleLayer: Pick<Detector, 'fusion' | 'revise' | 'gapPx'> = {
  gapPx: 0,
  fusion,
  revise: (model, { falseRejects }) => relaxFor(model, falseRejects, fusion),
};

export async function fitSingleLayer(
  task: Task<unknown>,
  channel: ChannelLearner,
  scale: LayerLearner['scale'],
  thresholds: Fit['thresholds'],
): Promise<Fit | Suspects> {
  const learners = [{ grid: 0, feature: 0, scale }, ...outlineLayers(task.base)];
  const offsets = [0, ...OUTLINE_OFFSETS];
  const trainer = new Trainer(task, { channels: [channel], layers: learners });
  const suspects = await trainer.findSuspects({ offsets });
  if (suspects.size > 0) return suspects;
  const { measurement, folds, peaks } = await trainer.crossValidate();
  const scaled = (indices: number[]) =>
    learnLayers(
      learners,
      indices.map((index) => peaks[index]),
      offsets,
    );
  const layers = folds.map(({ others }) => scaled(others));
  const trials = await trainer.paint(folds, GROSS_PAINTERS);
  return {
    scoring: { ...measurement, layers: scaled(task.set.all) },
    folds: folds.map(({ held, measurement }, fold) => ({
      held,
      scoring: { ...measurement, layers: layers[fold] },
    })),
    scores: peaks.map((own, index) => Math.max(...layerScores(own, layers[task.set.folds[index]]))),
    statistics: trainer.statistics,
    grossTrials: trials.map(({ kind, fold, peaks }) => ({
      kind,
      score: peaks ? Math.max(...layerScores(peaks, layers[fold])) : Infinity,
    })),
    thresholds,
  };
}
