import { lumaAt, whiteLevel, type Frame } from './frame.js';

const BINS = 64;
const SAMPLES = 50_000;

export interface Exposure {
  /** From 0 for black to 1 for white. */
  brightness: number;
  /** The fraction of pixels that are white, or as good as. */
  clipped: number;
  /** The fraction of pixels in each of 64 steps from black to white. */
  histogram: number[];
  /** Fine detail, relative to the brightness. It peaks at the best focus; only its changes mean anything. */
  sharpness: number;
  /** What to change, if anything. */
  advice: string | null;
}

function advise(brightness: number, clipped: number): string | null {
  if (clipped > 0.05) return 'A defect cannot be seen where the picture is clipped: shorten the exposure.';
  return brightness < 0.2 ? 'The picture is dark. More light, or a longer exposure, gives less noise.' : null;
}

/** Of the uncorrected picture, for setting up a camera. A large frame is sampled. */
export function measureExposure(frame: Frame): Exposure {
  const { width, height, channels, pixels } = frame;
  const counts = new Array<number>(BINS).fill(0);
  const step = Math.ceil((width * height) / SAMPLES) | 1;
  const white = whiteLevel(frame);
  let [sum, detail, samples] = [0, 0, 0];
  for (let at = 0; at < width * (height - 2); at += step, samples++) {
    const level = lumaAt(pixels, channels, at) / white;
    counts[Math.min(Math.floor(level * BINS), BINS - 1)]++;
    sum += level;
    detail += (level - lumaAt(pixels, channels, at + 2) / white) ** 2;
    detail += (level - lumaAt(pixels, channels, at + 2 * width) / white) ** 2;
  }
  const histogram = counts.map((count) => count / samples);
  const brightness = sum / samples;
  const clipped = histogram[BINS - 1];
  const sharpness = Math.sqrt(detail / samples) / Math.max(brightness, 0.1);
  return { brightness, clipped, histogram, sharpness, advice: advise(brightness, clipped) };
}
