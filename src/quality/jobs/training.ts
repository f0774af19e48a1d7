import { basename, join } from 'node:path';
import { openImageFolder } from '../../imaging/files/folder.js';
import { encodeJpeg, encodePicture } from '../../imaging/files/preview.js';
import { readImage } from '../../imaging/files/read.js';
import type { Box } from '../../imaging/frame.js';
import type { Model } from '../../inspection/model.js';
import { explainArea } from '../../inspection/training/area-report.js';
import type { TrainingOptions } from '../../inspection/training/options.js';
import { averageReference } from '../../inspection/training/sensor.js';
import { judgeTraining } from '../../inspection/training/summary.js';
import { train } from '../../inspection/training/train.js';
import type { Progress } from '../../inspection/training/training-set.js';
import type { FrameKind, Taught } from '../types.js';
import { THUMBNAIL_PX } from './review.js';

const HIGHEST_SHOWN = 8;

export interface RecordedFrames {
  /** It has a folder for each kind of frame that was recorded. */
  folder: string;
  frames: Record<FrameKind, number>;
  area: Box[];
  reference: Box | null;
}

export interface TeachingOptions {
  rate: number;
  partsPerHour: number;
  detector: Pick<TrainingOptions, 'method' | 'methodOptions'>;
  tolerances: TrainingOptions['tolerances'];
  mmPerPx?: number;
}

/** The filters of each scale, unfolded to their nine taps. */
function filtersOf({ channels }: Model): Taught['filters'] {
  const byLevel = new Map<number, number[][]>();
  for (const { operator, level } of channels) {
    if (operator.kind !== 'filters') continue;
    const even = [0, 5, 10, 15, 20].map((at) => operator.symmetric.slice(at, at + 5));
    const odd = [0, 4, 8, 12].map((at) => operator.antisymmetric.slice(at, at + 4));
    byLevel.set(level, [
      ...even.map((taps) => [...taps, ...taps.slice(0, 4).reverse()]),
      ...odd.map((taps) => [...taps, 0, ...taps.map((tap) => -tap).reverse()]),
    ]);
  }
  return [...byLevel.values()];
}

export async function learnMaterial(
  { folder, frames, area, reference }: RecordedFrames,
  { rate, partsPerHour, detector, tolerances, mmPerPx }: TeachingOptions,
  onProgress: Progress,
): Promise<{ model: Model; taught: Taught }> {
  const recorded = (kind: FrameKind) => (frames[kind] > 0 ? openImageFolder(join(folder, kind)) : undefined);
  const good = await openImageFolder(join(folder, 'good'));
  const options = {
    ...detector,
    mmPerPx,
    falseRejectRate: rate,
    area: area.length > 0 ? area : undefined,
    dark: await recorded('dark'),
    flat: await recorded('flat'),
    empty: await recorded('empty'),
    reference: reference ?? undefined,
    tolerances,
  };
  const { model, report } = await train(good, options, onProgress);
  const highest = report.scored
    .map(({ name, score }) => ({ name: basename(name), suspicion: null, ratio: score / model.threshold }))
    .sort((a, b) => b.ratio - a.ratio)
    .slice(0, HIGHEST_SHOWN);
  const suspects = report.suspects.map(({ name, reason }) => ({
    name: basename(name),
    suspicion: reason,
    ratio: null,
  }));
  const scored = report.scored.map((one) => ({ ...one, name: basename(one.name) }));
  const { isFit, answer, warnings } = judgeTraining({ ...report, scored }, model);
  return {
    model,
    taught: {
      rate,
      expected_rate: report.expectedRate,
      false_rejects_per_hour: report.expectedRate * partsPerHour,
      supported_rate: report.supportedRate,
      more_frames: report.moreFrames,
      settled_rate: report.settledRate,
      fit_to_use: isFit,
      answer: answer.join(' '),
      warnings,
      area: explainArea(report.area),
      area_picture: (await encodePicture(report.area.picture, THUMBNAIL_PX)).photo,
      unusual: [...suspects, ...highest],
      filters: filtersOf(model),
    },
  };
}

/** Fails if these dark or flat frames cannot serve. */
export async function checkReferences(folder: string, kind: 'dark' | 'flat'): Promise<void> {
  const frames = await openImageFolder(folder);
  await averageReference(frames, kind, await frames.read(0));
}

export async function recordedThumbnail(path: string): Promise<Buffer> {
  return encodeJpeg(await readImage(path), THUMBNAIL_PX);
}
