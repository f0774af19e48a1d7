import { ceilingFor, DEFAULT_RATE, scoreAtRate } from '../calibration/threshold.js';
import type { Model } from '../model.js';
import { limitLayers, tryGlaring, unguarded } from '../painted/glaring.js';
import type { Fold } from '../painted/sites.js';
import { roundScores } from './known-defects.js';
import type { Trainer } from './trainer.js';
import type { TrainingSet } from './training-set.js';

/** The layers' scores of this many good frames go into the recipe. */
const STORED_FRAMES = 300;

/** Limits cost false rejects, so a kind gets one only if it scores under this factor of the default threshold. */
const LIMITED_UP_TO = 1.2;

type Fitted = Awaited<ReturnType<Trainer['crossValidate']>>;

/** The model as it would be without each fold's frames, but with the same thresholds and limits. */
export function foldsOf(model: Model, fitted: Fitted): Fold[] {
  return fitted.folds.map(({ held, measurement, layers }) => {
    const limited = layers.map((layer, index) => ({ ...layer, limit: model.layers[index].limit }));
    return { held, model: { ...model, ...measurement, layers: limited } };
  });
}

/** Paints glaring defects, and finds the layers' limits and the threshold's ceiling that stop them. */
export async function learnSafeguards(set: TrainingSet, model: Model, fitted: Fitted, withLimits: boolean) {
  const scores = [...fitted.scores.values()];
  const trials = await tryGlaring(set, foldsOf(model, fitted));
  const passingScore = LIMITED_UP_TO * scoreAtRate(DEFAULT_RATE, scores);
  const layers = withLimits
    ? limitLayers(model.layers, fitted.layerValues, trials, passingScore)
    : model.layers;
  const glaringScores = unguarded(trials, layers).map(({ score }) => score);
  const calibration = {
    scores,
    layerScores: fitted.layerScores.slice(0, STORED_FRAMES).map(roundScores),
    defectScores: [],
    ceiling: ceilingFor(scores, glaringScores),
  };
  return { trials, layers, calibration };
}
