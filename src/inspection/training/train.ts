import type { FrameSet } from '../../imaging/frame.js';
import { findSuspects } from '../calibration/suspects.js';
import {
  DEFAULT_RATE,
  framesToSettle,
  independentCount,
  lowThresholdFor,
  rateAtScore,
  thresholdFor,
} from '../calibration/threshold.js';
import { DEFAULT_METHOD, DETECTORS, parseMethodOptions } from '../detectors/table.js';
import { baselineOf, learnFrameLimits } from '../frame-checks/learn-limits.js';
import { checkFrame } from '../frame-checks/limits.js';
import type { Model } from '../model.js';
import { measureDetectionLimits } from '../painted/detection-limits.js';
import { missedKinds } from '../painted/glaring.js';
import { median } from '../statistics/summary.js';
import { learnEigenfilters } from './eigenfilters.js';
import { goodScores, learnDefects, scoreLayers, scoreOf } from './known-defects.js';
import type { TrainingOptions } from './options.js';
import { learnPreprocessing } from './preprocessing.js';
import { foldsOf, learnSafeguards } from './safeguards.js';
import type { TrainingReport } from './summary.js';
import { Trainer } from './trainer.js';
import { distinctFrames, TrainingSet, type Progress } from './training-set.js';

export const MIN_TRAINING_FRAMES = 10;

function checkCount(set: TrainingSet, kept: number[], copies = 0): void {
  for (const members of set.byClass(set.all)) {
    const count = members.filter((index) => kept.includes(index)).length;
    const of =
      members.length < set.all.length ? ` of the class ${set.frames.classes?.[members[0]] ?? ''}` : '';
    if (members.length < MIN_TRAINING_FRAMES) {
      throw new Error(
        `Training needs at least ${MIN_TRAINING_FRAMES} good images${of}, and found ${members.length}${copies > 0 ? ', not counting copies' : ''}.`,
      );
    }
    if (count < 0.7 * members.length) {
      throw new Error(
        `Of the ${members.length} images${of}, ${members.length - count} are unlike the rest. Train on good material of one kind, or give each kind a folder.`,
      );
    }
  }
}

/** Learns a surface from good frames. It reads them several times, and keeps only samples of them. */
export async function train(
  frames: FrameSet,
  options: TrainingOptions = {},
  onProgress?: Progress,
): Promise<{ model: Model; report: TrainingReport }> {
  const { method = DEFAULT_METHOD, falseRejectRate = DEFAULT_RATE, minDefectPx = 0, mmPerPx } = options;
  const detector = DETECTORS[method];
  const methodOptions = parseMethodOptions(method, options.methodOptions);
  if (options.defects && method !== DEFAULT_METHOD)
    throw new Error(`Only the method ${DEFAULT_METHOD} learns from defective images.`);
  const distinct = await distinctFrames(frames, onProgress);
  const set = new TrainingSet(distinct, onProgress);
  const copies = frames.names.length - set.all.length;
  if (set.all.length === 0)
    throw new Error(`Training needs at least ${MIN_TRAINING_FRAMES} good images, and found none.`);
  if (copies === 0) checkCount(set, set.all);
  const { frameSize, ...base } = await learnPreprocessing(set, detector.minSidePx(methodOptions), options);
  // Frames from a covered lens may all be copies, and are better named as featureless.
  checkCount(set, set.all, copies);
  const design = await detector.design(methodOptions, (levels) => learnEigenfilters(set, base, levels));
  const trainer = new Trainer(set, base, design, detector.colour && base.correction.colour === true);
  await trainer.sample();

  const reasons = new Map<number, string>();
  const kept = () => set.all.filter((index) => !reasons.has(index));
  const ofKept = <Value>(values: Value[]) => values.filter((_, index) => !reasons.has(index));
  const roughLimits = { frameLimits: learnFrameLimits(trainer.statistics, set.folds), rules: base.rules };
  trainer.statistics.forEach((statistics, index) => {
    const failed = checkFrame(statistics, roughLimits);
    if (failed) reasons.set(index, failed.reason);
  });
  checkCount(set, kept());
  const leaveOutSuspects = (scores: Map<number, number>) => {
    const found = findSuspects(scores);
    for (const index of found) reasons.set(index, 'defect');
    checkCount(set, kept());
    return found.length > 0;
  };
  leaveOutSuspects(await trainer.roughScores(kept()));
  let fitted = await trainer.crossValidate(kept());
  // The full model sees fainter defects than the rough one.
  if (leaveOutSuspects(fitted.scores)) fitted = await trainer.crossValidate(kept());

  const scores = [...fitted.scores.values()];
  const baseline = { ...baselineOf(ofKept(trainer.statistics)), score: median(scores) };
  const unset: Model = {
    method,
    frameSize,
    ...fitted.measurement,
    layers: fitted.layers,
    softMaxOffset: design.softMaxOffset,
    frameLimits: learnFrameLimits(ofKept(trainer.statistics), ofKept(set.folds)),
    baseline,
    threshold: Infinity,
    lowThreshold: Infinity,
    gapPx: detector.gapPx,
    minDefectPx,
    mmPerPx,
  };
  const fixed = design.thresholds;
  const { trials, layers, calibration } = await learnSafeguards(set, unset, fitted, !fixed);
  const aimed = thresholdFor(falseRejectRate, calibration);
  const threshold = fixed?.high ?? aimed.threshold;
  const lowThreshold = fixed?.low ?? lowThresholdFor(threshold, baseline.score);
  const taught = { ...unset, layers, calibration, threshold, lowThreshold };
  const defects = options.defects ? await scoreLayers(taught, options.defects) : [];
  const model = options.defects ? learnDefects(taught, defects) : taught;

  const inGivenOrder = <Value>(byIndex: Map<number, Value>) =>
    [...byIndex].sort(([a], [b]) => distinct.places[a] - distinct.places[b]);
  const scored = inGivenOrder(fitted.scores).map(([index, score]) => ({
    name: distinct.names[index],
    score,
  }));
  const independentFrames = independentCount(scored.map(({ score }) => score));
  const report = {
    frames: frames.names.length,
    copies,
    suspects: inGivenOrder(reasons).map(([index, reason]) => ({ name: distinct.names[index], reason })),
    deadPixels: base.correction.sensor?.deadPixels.length ?? 0,
    foundEdge: base.area.background !== undefined,
    scored,
    independentFrames,
    falseRejectRate: fixed ? null : falseRejectRate,
    expectedRate: fixed ? rateAtScore(threshold, scores) : aimed.expectedRate,
    knownDefects: options.defects
      ? {
          given: defects.length,
          caught: defects.filter((defect) => scoreOf(defect, model) > threshold).length,
          expectedRate: Math.max(aimed.expectedRate, rateAtScore(threshold, goodScores(model))),
        }
      : null,
    rejectedFraction: scores.filter((score) => score > threshold).length / scores.length,
    supportedRate: 1 / (independentFrames + 1),
    ...framesToSettle(aimed.expectedRate, scores.length, independentFrames),
    missedGlaring: missedKinds(trials, layers, threshold),
    detectionLimits: options.findLimits ? await measureDetectionLimits(set, foldsOf(model, fitted)) : [],
  };
  return { model, report: fixed ? { ...report, moreFrames: 0 } : report };
}
