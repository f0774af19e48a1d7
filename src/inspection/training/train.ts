import type { FrameSet } from '../../imaging/frame.js';
import { judgeLook } from '../frame-checks/limits.js';
import { DETECTORS } from '../detectors/table.js';
import { FEATURE_SETS } from '../detectors/eigenfilter/index.js';
import type { Model } from '../model.js';
import { chiSquareThreshold } from '../statistics/chi-square.js';
import { median } from '../statistics/summary.js';
import { framesToSettle, independentCount, thresholdFor } from '../calibration/threshold.js';
import { Lesson, type Progress } from './training-set.js';
import { learnAppearance, usualMeasures } from '../frame-checks/learn-limits.js';
import { checkOptions, type TrainingOptions } from './options.js';
import { learnSetting } from './preprocessing.js';
import { Student } from './trainer.js';
import { findSuspects } from '../calibration/suspects.js';

export const MIN_TRAINING_FRAMES = 10;
export const DEFAULT_FALSE_REJECT_RATE = 0.01;

export interface Suspect {
  index: number;
  name: string;
  reason: string;
}

export interface TrainingReport {
  frames: number;
  /** Left out of the recipe, because they look defective. */
  suspects: Suspect[];
  deadPixels: number;
  foundEdge: boolean;
  /** Of the frames that were kept, each scored by a model that had not seen it. */
  scores: number[];
  /** How many independent frames those are worth. */
  independentFrames: number;
  /** Null if one of the papers' thresholds was asked for. */
  falseRejectRate: number | null;
  /** The share of those scores that the threshold rejects. */
  rejectedShare: number;
  /** The lowest rate that the sample itself shows; any lower one is extrapolated. */
  supportedRate: number;
  /** How many more frames, taken like these, would settle the rate to within a factor of two. */
  moreFrames: number;
}

function checkCount(lesson: Lesson, kept: number[]): void {
  for (const members of lesson.byClass(lesson.all)) {
    const count = members.filter((index) => kept.includes(index)).length;
    const of =
      members.length < lesson.all.length ? ` of the class ${lesson.frames.classes?.[members[0]] ?? ''}` : '';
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

function paperThresholds({ windowTail, features = 'eigenfilters', sigmas }: TrainingOptions) {
  if (windowTail === undefined) return sigmas;
  const high = chiSquareThreshold(windowTail, FEATURE_SETS[features]);
  return { high, low: high };
}

/** Learns a surface from good frames. It reads them several times, and keeps only samples of them. */
export async function train(
  frames: FrameSet,
  options: TrainingOptions = {},
  onProgress?: Progress,
): Promise<{ model: Model; report: TrainingReport }> {
  const {
    method = 'combined',
    falseRejectRate = DEFAULT_FALSE_REJECT_RATE,
    minDefectPx = 0,
    mmPerPx,
  } = options;
  checkOptions(options, method);
  const lesson = new Lesson(frames, onProgress);
  if (lesson.all.length === 0)
    throw new Error(`Training needs at least ${MIN_TRAINING_FRAMES} good images, and found none.`);
  checkCount(lesson, lesson.all);
  const { frameSize, ...setting } = await learnSetting(lesson, DETECTORS[method], options);
  const student = await Student.study(lesson, setting, DETECTORS[method], options);

  const reasons = new Map<number, string>();
  const kept = () => lesson.all.filter((index) => !reasons.has(index));
  const appearanceOf = (indices: number[]) =>
    learnAppearance(
      indices.map((i) => student.looks[i]),
      indices.map((i) => lesson.folds[i]),
    );
  const roughAppearance = appearanceOf(lesson.all);
  student.looks.forEach((look, index) => {
    const fault = judgeLook(look, roughAppearance);
    if (fault) reasons.set(index, fault.reason);
  });
  checkCount(lesson, kept());
  const setAside = (scores: Map<number, number>) => {
    const found = findSuspects(scores);
    for (const index of found) reasons.set(index, 'defect');
    checkCount(lesson, kept());
    return found.length > 0;
  };
  setAside(await student.roughScores(kept()));
  let examined = await student.examine(kept());
  // The full model sees fainter defects than the rough one.
  if (setAside(examined.scores)) examined = await student.examine(kept());

  const { measurement, layers } = examined;
  const scores = [...examined.scores.values()];
  const independentFrames = independentCount(scores);
  const fixed = paperThresholds(options);
  const threshold = fixed?.high ?? thresholdFor(falseRejectRate, scores, independentFrames);
  const lowThreshold = fixed?.low ?? Math.min(threshold, (2 * median(scores) + threshold) / 3);
  return {
    model: {
      method,
      frameSize,
      ...measurement,
      layers,
      appearance: appearanceOf(kept()),
      usual: { ...usualMeasures(kept().map((index) => student.looks[index])), score: median(scores) },
      threshold,
      lowThreshold,
      gapPx: DETECTORS[method].gapPx,
      minDefectPx,
      mmPerPx,
    },
    report: {
      frames: lesson.all.length,
      suspects: [...reasons]
        .sort(([a], [b]) => a - b)
        .map(([index, reason]) => ({ index, name: frames.names[index], reason })),
      deadPixels: setting.plan.correction.sensor?.deadPixels.length ?? 0,
      foundEdge: setting.area.background !== undefined,
      scores,
      independentFrames,
      falseRejectRate: fixed ? null : falseRejectRate,
      rejectedShare: scores.filter((score) => score > threshold).length / scores.length,
      supportedRate: 1 / (independentFrames + 1),
      moreFrames: fixed
        ? 0
        : Math.max(
            0,
            Math.round((framesToSettle(falseRejectRate) * scores.length) / independentFrames) - scores.length,
          ),
    },
  };
}
