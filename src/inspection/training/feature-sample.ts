import { valueAt, type Grid } from '../../imaging/grid.js';
import { GOLDEN_RATIO } from '../statistics/summary.js';

const MAX_POINTS = 40_000;

/** Feature vectors from all over every frame, in memory that does not grow with the number of frames. */
export class FeatureSample {
  dimensions = 0;
  readonly #quota: number;
  /** Each frame has room for its quota in `#values`, and has filled this many of them. */
  readonly #lengths: Uint32Array;
  #values = new Float32Array();

  constructor(frames: number) {
    this.#quota = Math.ceil(MAX_POINTS / frames);
    this.#lengths = new Uint32Array(frames);
  }

  /** Takes cells from all over the grid, but none that `inspected` or the addon has left out. */
  add(frame: number, grid: Grid, inspected: (x: number, y: number) => boolean): void {
    const { columns, rows, features, cellPx } = grid;
    if (this.dimensions === 0) this.#values = new Float32Array(this.#lengths.length * this.#quota * features);
    this.dimensions = features;
    const cells = columns * rows;
    const count = Math.min(this.#quota, cells);
    const points = this.#values.subarray(frame * this.#quota * features);
    let filled = 0;
    for (let point = 0; point < count; point++) {
      // One cell from each equal run, at an offset that never falls in step with a weave.
      const cell = Math.floor(((point + (((point + frame) * GOLDEN_RATIO) % 1)) * cells) / count);
      const [x, y] = [cell % columns, Math.floor(cell / columns)];
      if (Number.isNaN(valueAt(grid, x, y)) || !inspected(x * cellPx, y * cellPx)) continue;
      for (let i = 0; i < features; i++) points[filled++] = valueAt(grid, x, y, i);
    }
    this.#lengths[frame] = filled;
  }

  /** The vectors of the chosen frames, one after another. */
  points(frames = [...this.#lengths.keys()]): Float32Array {
    const all = new Float32Array(frames.reduce((length, frame) => length + this.#lengths[frame], 0));
    if (all.length === 0) throw new Error('The inspected area is too narrow to learn from.');
    let filled = 0;
    for (const frame of frames) {
      const first = frame * this.#quota * this.dimensions;
      all.set(this.#values.subarray(first, first + this.#lengths[frame]), filled);
      filled += this.#lengths[frame];
    }
    return all;
  }
}
