import { lumaAt, whiteLevel, type Frame } from '../../imaging/frame.js';
import type { FoundPart } from './finder.js';
import type { Template } from './template.js';

/** The edge is crossed from this far inside to this far outside. */
const REACH_PX = 5;
const STEP_PX = 0.5;
/** A smaller step of the grey level does not tell where the edge is. */
const MIN_STEP = 12;

/**
 * How far outside the true edge a belt's says put it. They part the two where that is safest, which is seldom half way.
 * The true edge is where the mean grey level is half way.
 */
export class BiasEstimate {
  readonly #sums = new Float64Array((2 * REACH_PX) / STEP_PX + 1);
  #count = 0;

  add(frame: Frame, { pose, depths }: FoundPart, { us, vs, normalUs, normalVs }: Template): void {
    const { width, height, channels, pixels } = frame;
    depths.forEach((depth, point) => {
      const levels = this.#sums.map((_, step) => {
        const px = depth + step * STEP_PX - REACH_PX;
        const { x, y } = pose.pointOf(us[point] + px * normalUs[point], vs[point] + px * normalVs[point]);
        const isIn = x >= 0 && y >= 0 && x < width && y < height;
        return isIn ? lumaAt(pixels, channels, (y | 0) * width + (x | 0)) : NaN;
      });
      if (levels.includes(NaN)) return;
      levels.forEach((level, step) => (this.#sums[step] += (255 * level) / whiteLevel(frame)));
      this.#count++;
    });
  }

  result(): number {
    const sums = this.#sums;
    const [inside, outside] = [sums[0], sums[sums.length - 1]];
    if (!(Math.abs(inside - outside) > MIN_STEP * this.#count)) return 0;
    const covered = sums.reduce(
      (total, sum) => total + Math.min(Math.max((sum - outside) / (inside - outside), 0), 1),
      0,
    );
    return Number((REACH_PX - (covered - 0.5) * STEP_PX).toFixed(2)) + 0;
  }
}
