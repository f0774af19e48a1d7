import type { FrameSet } from '../../imaging/frame.js';
import { findSuspects } from '../calibration/suspects.js';
import { framesToSettle, independentCount, thresholdFor } from '../calibration/threshold.js';
import { DEFAULT_METHOD, DETECTORS, parseMethodOptions } from '../detectors/table.js';
import { baselineOf, learnFrameLimits } from '../frame-checks/learn-limits.js';
import { checkFrame } from '../frame-checks/limits.js';
import type { Model } from '../model.js';
import { median } from '../statistics/summary.js';
import { learnEigenfilters } from './eigenfilters.js';
import type { TrainingOptions } from './options.js';
import { learnPreprocessing } from './preprocessing.js';
import { Trainer } from './trainer.js';
import { TrainingSet, type Progress } from './training-set.js';

export const MIN_TRAINING_FRAMES = 10;

export interface TrainingReport {
  frames: number;
  /** Left out of the recipe, because they look defective. */
  suspects: { name: string; reason: string }[];
  deadPixels: number;
  foundEdge: boolean;
  /** Of the frames that were kept, each scored by a model that had not seen it. */
  scores: number[];
  /** How many independent frames those are worth. */
  independentFrames: number;
  /** Null if one of the papers' thresholds was asked for. */
  falseRejectRate: number | null;
  /** The fraction of those scores that the threshold rejects. */
  rejectedFraction: number;
  /** The lowest rate that the sample itself shows; any lower one is extrapolated. */
  supportedRate: number;
  /** How many more frames, taken like these, would settle the rate to within a factor of two. */
  moreFrames: number;
}

function checkCount(set: TrainingSet, kept: number[]): void {
  for (const members of set.byClass(set.all)) {
    const count = members.filter((index) => kept.includes(index)).length;
    const of =
      members.length < set.all.length ? ` of the class ${set.frames.classes?.[members[0]] ?? ''}` : '';
    if (members.length < MIN_TRAINING_FRAMES) {
      throw new Error(
        `Training needs at least ${MIN_TRAINING_FRAMES} good images${of}, and found ${members.length}.`,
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
  const { method = DEFAULT_METHOD, falseRejectRate = 0.01, minDefectPx = 0, mmPerPx } = options;
  const detector = DETECTORS[method];
  const methodOptions = parseMethodOptions(method, options.methodOptions);
  const set = new TrainingSet(frames, onProgress);
  if (set.all.length === 0)
    throw new Error(`Training needs at least ${MIN_TRAINING_FRAMES} good images, and found none.`);
  checkCount(set, set.all);
  const { frameSize, ...base } = await learnPreprocessing(set, detector.minSidePx(methodOptions), options);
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
  const independentFrames = independentCount(scores);
  const fixed = design.thresholds;
  const threshold = fixed?.high ?? thresholdFor(falseRejectRate, scores, independentFrames);
  const neededFrames = Math.round((framesToSettle(falseRejectRate) * scores.length) / independentFrames);
  const suspects = [...reasons].sort(([a], [b]) => a - b);
  return {
    model: {
      method,
      frameSize,
      ...fitted.measurement,
      layers: fitted.layers,
      frameLimits: learnFrameLimits(ofKept(trainer.statistics), ofKept(set.folds)),
      baseline: { ...baselineOf(ofKept(trainer.statistics)), score: median(scores) },
      threshold,
      lowThreshold: fixed?.low ?? Math.min(threshold, (2 * median(scores) + threshold) / 3),
      gapPx: detector.gapPx,
      minDefectPx,
      mmPerPx,
    },
    report: {
      frames: set.all.length,
      suspects: suspects.map(([index, reason]) => ({ name: frames.names[index], reason })),
      deadPixels: base.correction.sensor?.deadPixels.length ?? 0,
      foundEdge: base.area.background !== undefined,
      scores,
      independentFrames,
      falseRejectRate: fixed ? null : falseRejectRate,
      rejectedFraction: scores.filter((score) => score > threshold).length / scores.length,
      supportedRate: 1 / (independentFrames + 1),
      moreFrames: fixed ? 0 : Math.max(0, neededFrames - scores.length),
    },
  };
}
