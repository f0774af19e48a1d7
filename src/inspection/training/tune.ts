/* Another threshold for a recipe, without teaching it again. */
import type { FrameSet } from '../../imaging/frame.js';
import type { DefectSet } from '../../imaging/labels.js';
import {
  ceilingFor,
  DEFAULT_RATE,
  expectedRateAt,
  lowThresholdFor,
  thresholdFor,
} from '../calibration/threshold.js';
import { checkForm } from '../frame-checks/form.js';
import { acceptMaterial, findNewLot, withTolerances, type Tolerances } from '../frame-checks/learn-limits.js';
import type { FrameStatistics } from '../frame-checks/statistics.js';
import type { Model } from '../model.js';
import { Scanner } from '../scanner.js';
import { areStopped, inspectEach, judgeDefects, namesOutside, type ProposedPlace } from './known-defects.js';
import { learnDefects } from './revise.js';
import { createReporter, type Progress } from './training-set.js';

const COMPARED_RATES = [0.05, 0.02, 0.01, 0.005, 0.001];
/** Where good and defective images overlap, a missed fraction of the defects costs this many of the good ones. */
const MISS_COST = 3;
/** No line could live with more, so the rest of the overlap is left to pass, and the table shows it. */
const MAX_GOOD_REJECTED = 0.05;
/** Beyond this fraction, tuning has failed. */
const MAX_GOOD_STOPPED = 0.25;
const MIN_GOOD_FRAMES = 10;

export interface TuningOptions {
  falseRejectRate?: number;
  threshold?: number;
  good?: FrameSet;
  defects?: DefectSet;
  tolerances?: Tolerances;
}

/** What one threshold does. */
export interface Choice {
  label: string;
  threshold: number;
  /** Null if there are no scores of good frames to go by. */
  expectedRate: number | null;
  /** Of the images that were given. */
  goodRejected: number;
  defectsCaught: number;
  /** The threshold is above the recipe's ceiling. */
  passesGross: boolean;
  /** The ceiling holds the threshold under the one that its target needs. */
  isCapped: boolean;
}

const countAbove = (scores: number[], threshold: number) =>
  scores.filter((score) => score > threshold).length;

/** The cheapest threshold, half way between two neighbouring scores. */
function separate(good: number[], bad: number[], ceiling: number): number {
  const scores = [...good, ...bad].filter(Number.isFinite).sort((a, b) => a - b);
  const candidates = [
    ...scores.slice(1).map((score, i) => Math.min((score + scores[i]) / 2, ceiling)),
    ceiling,
  ].filter(Number.isFinite);
  const cost = (threshold: number) =>
    countAbove(good, threshold) / good.length + MISS_COST * (1 - countAbove(bad, threshold) / bad.length);
  const unaffordable = (threshold: number) =>
    Math.max(countAbove(good, threshold) / good.length, MAX_GOOD_REJECTED);
  const best = candidates
    .sort((a, b) => unaffordable(a) - unaffordable(b) || cost(a) - cost(b) || a - b)
    .at(0);
  if (best === undefined) throw new Error('Too few of these images have a score to set a threshold by.');
  return best;
}

/** The model with limits that accept a new lot among these frames, and the names of that lot's frames. */
async function withLotOf(model: Model, good: FrameSet | undefined) {
  const seen: { name: string; statistics: FrameStatistics }[] = [];
  using scanner = new Scanner(model);
  for (let index = 0; good && index < good.names.length; index++) {
    const frame = await good.read(index);
    if (!checkForm(frame, model))
      seen.push({ name: good.names[index], statistics: scanner.scan(frame).statistics });
  }
  const lot = findNewLot(
    seen.map(({ statistics }) => statistics),
    model,
  ).map((index) => seen[index]);
  const frameLimits = structuredClone(model.frameLimits);
  for (const { statistics } of lot) acceptMaterial(frameLimits, statistics, model.rules);
  return { model: { ...model, frameLimits }, newLot: lot.map(({ name }) => name) };
}

export function withThreshold(model: Model, threshold: number): Model {
  return { ...model, threshold, lowThreshold: lowThresholdFor(threshold, model.baseline.score) };
}

/** With neither a threshold nor a rate, good and defective images are separated, and good ones alone aim at 1%. */
export async function tune(
  original: Model,
  options: TuningOptions,
  onProgress?: Progress,
): Promise<{
  model: Model;
  chosen: Choice;
  others: Choice[];
  proposed: ProposedPlace[];
  uninspected: string[];
  /** The good images for which the limits on the shade, colour and roughness have been widened. */
  newLot: string[];
}> {
  const { model: learnt, proposed } = options.defects
    ? await learnDefects(original, options.defects, createReporter(onProgress))
    : { model: original, proposed: [] };
  const frameLimits = withTolerances(learnt.frameLimits, options.tolerances ?? {});
  const { model, newLot } = await withLotOf({ ...learnt, frameLimits }, options.good);
  const judged = options.defects ? await judgeDefects(model, options.defects) : [];
  const bad = judged.map(({ score }) => score);
  const good = options.good
    ? await inspectEach(model, options.good, (inspection, { inspector }) =>
        inspector.comparableScore(inspection),
      )
    : [];
  const { scores = [], independent = 0, checkRate = 0, ceiling = Infinity } = model.calibration ?? {};
  const scored = good.filter(Number.isFinite);
  const sample = {
    scores: [...scores, ...scored],
    minScale: model.calibration?.minScale,
    independent: independent + scored.length,
    checkRate: (checkRate * scores.length + good.length - scored.length) / (scores.length + good.length),
  };
  const hasScores = sample.scores.length >= MIN_GOOD_FRAMES;

  const modelAt = (threshold: number) => withThreshold(model, threshold);
  // With a minimum defect size, a score over the threshold may still pass.
  const stopped = async (frames: FrameSet | undefined, frameScores: number[], threshold: number) =>
    frames && model.minDefectPx > 0
      ? (await areStopped(modelAt(threshold), frames)).filter(Boolean).length
      : countAbove(frameScores, threshold);
  const choice = async (label: string, threshold: number, rate?: number): Promise<Choice> => ({
    label,
    threshold,
    expectedRate: hasScores ? expectedRateAt(threshold, sample) : null,
    goodRejected: await stopped(options.good, good, threshold),
    defectsCaught: await stopped(options.defects, bad, threshold),
    passesGross: threshold > ceiling,
    isCapped:
      rate !== undefined && threshold < thresholdFor(rate, { ...sample, ceiling: Infinity }).threshold,
  });
  const atRate = (rate: number) => {
    if (!hasScores)
      throw new Error(
        `This recipe holds no scores of good images. Give at least ${MIN_GOOD_FRAMES} good images, or teach it again.`,
      );
    return thresholdFor(rate, { ...sample, ceiling: Math.min(ceiling, ceilingFor(sample, [])) }).threshold;
  };
  const choose = () => {
    if (options.falseRejectRate !== undefined) return atRate(options.falseRejectRate);
    if (good.length === 0) return original.threshold;
    return bad.length > 0 ? separate(good, bad, ceiling) : atRate(DEFAULT_RATE);
  };
  const threshold = options.threshold ?? choose();
  const chosen = await choice('new', threshold, options.falseRejectRate);
  const allowed = Math.max(MAX_GOOD_STOPPED, 2 * (options.falseRejectRate ?? 0)) * good.length;
  if (options.threshold === undefined && chosen.goodRejected > Math.max(allowed, 1))
    throw new Error(
      `No safe threshold passes these good images: ${chosen.goodRejected} of ${good.length} would still be stopped. See why with inspect. If their shape or colour is the cause, set a wider tolerance. If they are another kind of material, teach the recipe again from both folders.`,
    );
  const others = [await choice('before', original.threshold)];
  for (const rate of hasScores ? COMPARED_RATES : [])
    others.push(await choice(`aim ${100 * rate}%`, atRate(rate), rate));
  return {
    model: modelAt(threshold),
    chosen,
    others,
    proposed,
    newLot,
    uninspected: namesOutside(judged),
  };
}
