/* What the tuning page shows. */
import { openImageFolder } from '../../imaging/files/folder.js';
import type { Frame, FrameSet } from '../../imaging/frame.js';
import { expectedRateAt } from '../../inspection/calibration/threshold.js';
import { Inspector } from '../../inspection/inspector.js';
import type { Model } from '../../inspection/model.js';
import { canLearnDefects } from '../../inspection/training/known-defects.js';
import { withThreshold } from '../../inspection/training/tune.js';
import { pictureLimits } from '../limit-pictures.js';
import type { PicturedLimit, Tuning } from '../types.js';
import type { Archive } from './archive.js';

const LIMIT_FRAMES = 20;
const CURVE_POINTS = 200;
const MIN_CURVE_SCORES = 10;

/** A model that has just been taught has no name yet, but still has its good frames. */
export interface Tuned {
  model: Model;
  name?: string;
  goodFolder?: string;
}

export async function describeTuning({ marks }: Archive, { model, name }: Tuned): Promise<Tuning> {
  using inspector = new Inspector(model);
  const marked: Tuning['marked'] = [];
  const mine = marks.all.filter(({ recipe }) => recipe === (name ?? recipe));
  for await (const [{ boot_id, seq, part_id, mark, hidden }, frame] of marks.withFrames(mine)) {
    const inspection = inspector.inspect(frame, hidden);
    const score = inspector.comparableScore(inspection);
    // Without a name, only its texture tells that a picture is of this material.
    if (inspection.verdict !== 'error' && (name ?? inspection.reason !== 'wrong_material'))
      marked.push({ boot_id, seq, part_id, kind: mark.kind, score: Number.isFinite(score) ? score : null });
  }
  const { threshold, baseline, calibration } = model;
  const good = calibration?.scores ?? [];
  const range = { min: Math.min(baseline.score, threshold) / 2, max: 4 * threshold };
  const thresholdAt = (index: number) => range.min * (range.max / range.min) ** (index / (CURVE_POINTS - 1));
  return {
    ...{ threshold, range, good, marked },
    ceiling: calibration?.ceiling ?? null,
    rates:
      calibration && good.length >= MIN_CURVE_SCORES
        ? Array.from({ length: CURVE_POINTS }, (_, index) => expectedRateAt(thresholdAt(index), calibration))
        : [],
    can_learn_defects: canLearnDefects(model),
  };
}

async function keptPasses({ log, marks }: Archive, recipe: string | undefined): Promise<FrameSet> {
  const frames: Frame[] = [];
  for (const record of (await log.page({ verdict: 'pass', recipe, kept: true }, LIMIT_FRAMES)).records) {
    const frame =
      marks.find(record)?.mark.kind === 'defect' ? undefined : await log.frame(record).catch(() => undefined);
    if (frame) frames.push(frame);
  }
  return { names: frames.map(() => 'a kept pass'), read: (index) => Promise.resolve(frames[index]) };
}

export async function findLimits(
  archive: Archive,
  { model, name, goodFolder }: Tuned,
  threshold: number,
): Promise<PicturedLimit[]> {
  const frames = goodFolder ? await openImageFolder(goodFolder) : await keptPasses(archive, name);
  return pictureLimits(withThreshold(model, threshold), frames);
}
