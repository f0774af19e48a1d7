/* Pictures in a part's own coordinates, and the lines that can be traced in them. */
import { contours } from 'd3-contour';
import type { Point } from '../roi/hull.js';
import type { Pose } from './pose.js';

/** A raster has about this many steps along its longer side, at most. */
const MAX_STEPS = 400;
/** The points of a line lie this far apart. */
const SPACING_PX = 1.5;

export class Raster {
  readonly left: number;
  readonly top: number;
  readonly stepPx: number;
  readonly columns: number;
  readonly rows: number;

  constructor(bounds: { left: number; top: number; right: number; bottom: number }, borderPx: number) {
    this.left = bounds.left - borderPx;
    this.top = bounds.top - borderPx;
    const [width, height] = [bounds.right + borderPx - this.left, bounds.bottom + borderPx - this.top];
    this.stepPx = Math.max(Math.max(width, height) / MAX_STEPS, 1);
    this.columns = Math.ceil(width / this.stepPx);
    this.rows = Math.ceil(height / this.stepPx);
  }

  /** What `read` gives for the middle of each step, by its place in the part. */
  map(read: (u: number, v: number) => number): Float32Array {
    const { left, top, stepPx, columns, rows } = this;
    return new Float32Array(columns * rows).map((_, at) =>
      read(left + ((at % columns) + 0.5) * stepPx, top + (Math.floor(at / columns) + 0.5) * stepPx),
    );
  }

  /** The same, by its place in a frame. */
  sample(pose: Pose, read: (x: number, y: number) => number): Float32Array {
    return this.map((u, v) => read(pose.xOf(u, v), pose.yOf(u, v)));
  }

  /** For each region of values above 0, its outline and then its holes. */
  trace(values: Float32Array): Point[][][] {
    const { left, top, stepPx, columns, rows } = this;
    return contours()
      .size([columns, rows])
      .contour([...values], 0)
      .coordinates.map((rings) =>
        rings.map((ring) => ring.map(([x, y]) => ({ x: left + x * stepPx, y: top + y * stepPx }))),
      );
  }
}

/** The same closed line, with its points evenly spaced. */
export function respaced(ring: Point[]): Point[] {
  const lengths = ring.map(({ x, y }, at) => {
    const next = ring[(at + 1) % ring.length];
    return Math.hypot(next.x - x, next.y - y);
  });
  const totalPx = lengths.reduce((sum, px) => sum + px, 0);
  const count = Math.max(Math.round(totalPx / SPACING_PX), 3);
  let [at, startPx] = [0, 0];
  return Array.from({ length: count }, (_, index) => {
    const px = (index * totalPx) / count;
    while (startPx + lengths[at] <= px) startPx += lengths[at++];
    const [from, to, fraction] = [ring[at], ring[(at + 1) % ring.length], (px - startPx) / lengths[at]];
    return { x: from.x + fraction * (to.x - from.x), y: from.y + fraction * (to.y - from.y) };
  });
}
