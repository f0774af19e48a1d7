import { basename, join } from 'node:path';
import { openImageFolder } from '../../imaging/files/folder.js';
import { readImage } from '../../imaging/files/read.js';
import type { Box } from '../../imaging/frame.js';
import type { Model } from '../../inspection/model.js';
import type { Progress } from '../../inspection/training/training-set.js';
import { train } from '../../inspection/training/train.js';
import type { FrameKind, Taught } from '../../console/api.js';
import { encodeJpeg } from '../../imaging/files/preview.js';
import { THUMBNAIL_PX } from './review.js';

const HIGHEST_SHOWN = 8;

export interface Lesson {
  /** It has a folder for each kind of frame that was recorded. */
  folder: string;
  frames: Record<FrameKind, number>;
  area: Box[];
  rate: number;
  partsPerHour: number;
}

/** The filters of each scale, unfolded to their nine taps. */
function filtersOf({ plan }: Model): Taught['filters'] {
  const byLevel = new Map<number, number[][]>();
  for (const { operator, level } of plan.channels) {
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
  lesson: Lesson,
  onProgress: Progress,
): Promise<{ model: Model; taught: Taught }> {
  const { folder, frames, area, rate, partsPerHour } = lesson;
  const reference = (kind: FrameKind) => (frames[kind] > 0 ? openImageFolder(join(folder, kind)) : undefined);
  const good = await openImageFolder(join(folder, 'good'));
  const options = {
    falseRejectRate: rate,
    area: area.length > 0 ? area : undefined,
    dark: await reference('dark'),
    flat: await reference('flat'),
  };
  const { model, report } = await train(good, options, onProgress);
  const highest = good.names
    .filter((name) => !report.suspects.some((suspect) => suspect.name === name))
    .map((name, index) => ({
      name: basename(name),
      suspicion: null,
      share: report.scores[index] / model.threshold,
    }))
    .sort((a, b) => b.share - a.share)
    .slice(0, HIGHEST_SHOWN);
  const suspects = report.suspects.map(({ name, reason }) => ({
    name: basename(name),
    suspicion: reason,
    share: null,
  }));
  return {
    model,
    taught: {
      rate,
      false_rejects_per_hour: rate * partsPerHour,
      supported_rate: report.supportedRate,
      more_frames: report.moreFrames,
      unusual: [...suspects, ...highest],
      filters: filtersOf(model),
    },
  };
}

export async function recordedThumbnail({ path }: { path: string }): Promise<Buffer> {
  return encodeJpeg(await readImage(path), THUMBNAIL_PX);
}
