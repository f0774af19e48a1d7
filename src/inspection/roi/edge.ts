import { lumaAt, whiteLevel, type Frame } from '../../imaging/frame.js';
import { BLOCK_PX } from '../extractor.js';
import type { Point } from './hull.js';
import type { Material } from './material.js';
import type { Side } from './sides.js';

/** Added to a grey level, so that the noise of a black rim stays small in a ratio. */
const LEVEL_FLOOR = 8;
/** Of the material near an edge against that of the frame, as the logarithm of a ratio. */
const MAX_UNEVENNESS = 0.25;

/** With the contrast of the two probes just inside the edge, against the material further in. */
export type EdgePoint = Point & { outerRim: number; innerRim: number };

/** Reads squares of uncorrected pixels by their place as seen from one side. One that reaches outside is moved in. */
class Probe {
  readonly lengthPx: number;
  readonly breadthPx: number;
  private readonly white: number;

  constructor(
    private readonly frame: Frame,
    private readonly side: Side,
  ) {
    this.lengthPx = side.across ? frame.width : frame.height;
    this.breadthPx = side.across ? frame.height : frame.width;
    this.white = whiteLevel(frame);
  }

  /** From a distance from the side to the frame's own coordinate. */
  inward(px: number): number {
    return this.side.reversed ? this.side.depth * BLOCK_PX - px : px;
  }

  luma(px: number, along: number, sidePx: number): number {
    const { width, channels, pixels } = this.frame;
    const { across, reversed } = this.side;
    const start = Math.max(0, Math.min(this.inward(px) - (reversed ? sidePx : 0), this.lengthPx - sidePx));
    const aside = Math.max(0, Math.min(along, this.breadthPx - sidePx));
    let first = across ? aside * width + start : start * width + aside;
    let sum = 0;
    for (let row = 0; row < sidePx; row++, first += width) {
      for (let at = first; at < first + sidePx; at++) sum += lumaAt(pixels, channels, at);
    }
    return (sum * 255) / this.white / (sidePx * sidePx);
  }

  logLuma(px: number, along: number, sidePx: number): number {
    return Math.log(this.luma(px, along, sidePx) + LEVEL_FLOOR);
  }
}

/** Finds one side's edge to a pixel or two, starting from the blocks in which it lies. */
export function traceEdge(
  frame: Frame,
  { level, backgroundLevel }: Material,
  { side, entries, steps }: Material['edges'][number],
  probePx: number,
): EdgePoint[] {
  const probe = new Probe(frame, side);
  const points: EdgePoint[] = [];
  for (let line = 0; line < side.lines; line++) {
    const step = steps[line];
    if (step === side.depth) continue;
    const inner = Math.min(step + 1, side.depth - 1);
    // These pixels are uncorrected, so they take the gain that the correction gave their block.
    const gain =
      (side.level(line, inner) + 1) / (probe.luma(inner * BLOCK_PX, line * BLOCK_PX, BLOCK_PX) + 1);
    const usual = Math.log(level / gain + LEVEL_FLOOR);
    const firstPx = Math.max(step - 1, entries[line]) * BLOCK_PX;
    const end = Math.min((line + 1) * BLOCK_PX, probe.breadthPx);
    for (let along = line * BLOCK_PX; along < end; along += probePx) {
      for (let px = firstPx; px <= (step + 2) * BLOCK_PX; px++) {
        const fraction =
          (gain * probe.luma(px, along, probePx) - backgroundLevel) / (level - backgroundLevel);
        if (fraction < 0.5) continue;
        const depth = Math.min(
          Math.max(probe.inward(px === firstPx ? px : px + probePx / 2), 0),
          probe.lengthPx,
        );
        const middle = Math.min(along + probePx / 2, probe.breadthPx);
        // Dirt on the conveyor can pass for the edge, and then what lies further in is no material.
        const inside = Math.min(
          Math.max(probe.logLuma(px + 4 * probePx, along, 2 * probePx), usual - MAX_UNEVENNESS),
          usual + MAX_UNEVENNESS,
        );
        points.push({
          x: side.across ? depth : middle,
          y: side.across ? middle : depth,
          outerRim: probe.logLuma(px + probePx, along, probePx) - inside,
          innerRim: probe.logLuma(px + 2 * probePx, along, probePx) - inside,
        });
        break;
      }
    }
  }
  return points;
}
