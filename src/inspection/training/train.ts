import { findCameraFaults } from '../../imaging/camera-faults.js';
import type { FrameSet } from '../../imaging/frame.js';
import { independentCount } from '../calibration/neighbours.js';
import {
  ceilingFor,
  DEFAULT_RATE,
  expectedRateAt,
  framesToSettle,
  lowThresholdFor,
  thresholdFor,
} from '../calibration/threshold.js';
import { DEFAULT_METHOD, DETECTORS } from '../detectors/table.js';
import { usualColour } from '../frame-checks/colour.js';
import {
  baselineOf,
  learnFrameLimits,
  rateOfFailedChecks,
  withTolerances,
} from '../frame-checks/learn-limits.js';
import type { FrameLimits, Model } from '../model.js';
import { measureDetectionLimits } from '../painted/detection-limits.js';
import { missedKinds } from '../painted/gross.js';
import { median } from '../statistics/summary.js';
import { describeArea } from './area-report.js';
import { fitGoodFrames } from './fit.js';
import { countStopped, judgeDefects, lacksPlaces, placeDefects } from './known-defects.js';
import type { TrainingOptions } from './options.js';
import { Screening } from './screening.js';
import type { TrainingReport } from './summary.js';
import { createReporter, withCache, type Progress, type TrainingSet } from './training-set.js';

const DIAGNOSED_FRAMES = 8;

type Fitted = Awaited<ReturnType<typeof fitGoodFrames>>;

async function cameraFaultsOf({ frames, all }: TrainingSet): Promise<string[]> {
  const some = await Promise.all(all.slice(0, DIAGNOSED_FRAMES).map((index) => frames.read(index)));
  return findCameraFaults(some).map(({ found, remedy }) => `${found} ${remedy}`);
}

/** The path of the first number in it that is not finite. */
function findNotFinite(value: unknown, path: string): string | undefined {
  if (typeof value === 'number') return Number.isFinite(value) ? undefined : path;
  for (const [key, part] of Object.entries(typeof value === 'object' && value ? value : {})) {
    const found = findNotFinite(part, `${path}.${key}`);
    if (found) return found;
  }
  return undefined;
}

/** Adds to a fit the limits on a frame as a whole, and the thresholds. */
function complete(fit: Fitted, screening: Screening, options: TrainingOptions) {
  const { method = DEFAULT_METHOD, falseRejectRate = DEFAULT_RATE, minDefectPx = 0, mmPerPx } = options;
  const { set, scoring, scores, statistics, frameSize, thresholds } = fit;
  const { places } = set.frames;
  const sample = {
    scores,
    minScale: fit.minScale,
    independent: independentCount(set.inRecordedOrder().map((index) => scores[index])),
  };
  const colours = set
    .byClass(set.all)
    .map((some) => usualColour(some.map((index) => statistics[index].colour)));
  const adjust = (limits: FrameLimits) => withTolerances({ ...limits, colours }, options.tolerances ?? {});
  const calibration = {
    ...sample,
    checkRate: rateOfFailedChecks(statistics, set.folds, adjust),
    ceiling: ceilingFor(
      sample,
      fit.grossTrials.map(({ score }) => score),
    ),
  };
  const aimed = thresholdFor(falseRejectRate, calibration);
  const threshold = thresholds?.high ?? aimed.threshold;
  const baseline = { ...baselineOf(statistics), score: median(scores) };
  const model: Model = {
    method,
    frameSize,
    ...scoring,
    calibration,
    frameLimits: {
      ...adjust(learnFrameLimits(statistics, set.folds)),
      ...screening.formLimits(places, frameSize !== null),
    },
    baseline,
    threshold,
    lowThreshold: thresholds?.low ?? lowThresholdFor(threshold, baseline.score),
    gapPx: DETECTORS[method].gapPx,
    minDefectPx,
    mmPerPx,
    ...screening.depth(places),
  };
  const notFinite = findNotFinite(model, 'recipe');
  if (notFinite)
    throw new Error(
      `Nothing can be learnt from these images: they give ${notFinite} no finite value. Check the area and the light.`,
    );
  return {
    model,
    calibration,
    expectedRate: thresholds ? expectedRateAt(threshold, calibration) : aimed.expectedRate,
  };
}

/** Learns a surface from good frames. It reads them several times, and keeps only samples of them. */
export async function train(
  frames: FrameSet,
  options: TrainingOptions = {},
  onProgress?: Progress,
): Promise<{ model: Model; report: TrainingReport; evidence: unknown }> {
  const { method = DEFAULT_METHOD, falseRejectRate = DEFAULT_RATE, defects: given } = options;
  if (given && !DETECTORS[method].learnsDefects)
    throw new Error(`Only the method ${DEFAULT_METHOD} learns from defective images.`);
  const reporter = createReporter(onProgress, options.signal);
  const screening = await Screening.of(withCache(frames), reporter);
  if (given) await screening.checkSizes(given);
  const learn = async (defects: typeof given, isDraft: boolean) => {
    const fit = await fitGoodFrames(frames, screening, { ...options, defects, isDraft }, reporter);
    return { fit, ...complete(fit, screening, options) };
  };
  const { defects, proposed } =
    given && lacksPlaces(given)
      ? await placeDefects((await learn(given, true)).model, given)
      : { defects: given, proposed: [] };
  const { fit, model, calibration, expectedRate } = await learn(defects, false);

  const { set, scores, thresholds } = fit;
  const { independent } = calibration;
  const suspects = screening.leftOut;
  const folds = fit.folds.map(({ held, scoring }) => ({ held, model: { ...model, ...scoring } }));
  const report = {
    frames: frames.names.length,
    copies: frames.names.length - suspects.length - scores.length,
    suspects,
    deadPixels: model.correction.sensor?.deadPixels.length ?? 0,
    area: await describeArea(
      model,
      set,
      fit.statistics.map(({ coverage }) => coverage),
      fit.mayShowBelt ? (options.empty ? 'not_found' : 'doubtful') : null,
    ),
    cameraFaults: await cameraFaultsOf(set),
    scored: set.inRecordedOrder().map((index) => ({ name: set.frames.names[index], score: scores[index] })),
    independentFrames: independent,
    rejectedFraction: scores.filter((score) => score > model.threshold).length / scores.length,
    supportedRate: 1 / (independent + 1),
    ...framesToSettle(expectedRate, scores.length, independent),
    falseRejectRate: thresholds ? null : falseRejectRate,
    expectedRate,
    checkRate: calibration.checkRate,
    knownDefects: defects ? { ...countStopped(await judgeDefects(model, defects)), proposed } : null,
    missedGross: missedKinds(fit.grossTrials, model.threshold),
    detectionLimits: options.findLimits ? await measureDetectionLimits(set.frames, folds, reporter) : [],
  };
  return { model, report: thresholds ? { ...report, moreFrames: 0 } : report, evidence: fit.evidence };
}
