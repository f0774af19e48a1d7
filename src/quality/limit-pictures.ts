import { dataUrl, encodeJpeg } from '../imaging/files/preview.js';
import type { FrameSet } from '../imaging/frame.js';
import type { Model } from '../inspection/model.js';
import { measureDetectionLimits, paintLimits } from '../inspection/painted/detection-limits.js';
import type { PicturedLimit } from './types.js';

const PICTURE_PX = 192;

/** The smallest defects that this model catches on these good frames, each with its picture. */
export async function pictureLimits(model: Model, frames: FrameSet): Promise<PicturedLimit[]> {
  if (frames.names.length === 0) return [];
  const limits = await measureDetectionLimits(frames, [{ model, held: [...frames.names.keys()] }]);
  const pictures = await paintLimits(frames, model, limits);
  return Promise.all(
    limits.map(async (limit, index) => {
      const picture = pictures[index];
      return { ...limit, picture: picture ? dataUrl('jpeg', await encodeJpeg(picture, PICTURE_PX)) : null };
    }),
  );
}
