/* Normalising the light hides wide, soft changes. These measures compare each place with the rest of its frame. */
import { createGrid, indexAt, isInspected, valueAt, type Grid, type Mask } from '../imaging/grid.js';
import type { Broad } from './model.js';
import { quantile } from './statistics/summary.js';

/** The features of the broad grid. A dip is a cell darker than its neighbours. The first five are logarithms of ratios. */
export const BROAD = { dip: 0, darker: 1, brighter: 2, lostTexture: 3, addedTexture: 4, specks: 5, cast: 6 };
export const BROAD_CELL_PX = 16;
/** Among the co-occurrence measures: the mean differences across and down. */
const DIFFERENCES = [3, 6];
const SAMPLED_CELLS = 600;

/** The mean of each square of four cells, none counting for more than `cap`. NaN if one is not inspected. */
function halve(grid: Grid, mask: Mask | null, cap: number, out: Grid): void {
  const at = (x: number, y: number) => (isInspected(mask, x, y) ? Math.min(valueAt(grid, x, y), cap) : NaN);
  for (let y = 0; y < out.rows; y++) {
    const below = Math.min(2 * y + 1, grid.rows - 1);
    for (let x = 0, index = indexAt(out, 0, y); x < out.columns; x++) {
      const right = Math.min(2 * x + 1, grid.columns - 1);
      out.values[index++] = (at(2 * x, 2 * y) + at(right, 2 * y) + at(2 * x, below) + at(right, below)) / 4;
    }
  }
}

/** The mean of `side` cells along one axis, around each cell. The window stays inside the grid. */
function slide(from: Float32Array, to: Float32Array, count: number, stride: number, side: number): void {
  const size = Math.min(side, count);
  for (let start = 0; start < from.length; start += count * stride) {
    for (let cell = 0; cell < count; cell++) {
      const first = start + Math.min(Math.max(cell - (size >> 1), 0), count - size) * stride;
      for (let offset = 0; offset < stride; offset++) {
        let sum = 0;
        for (let i = 0; i < size; i++) sum += from[first + i * stride + offset];
        to[start + cell * stride + offset] = sum / size;
      }
    }
  }
}

function sampleOf({ values }: Grid): number[] {
  const sample: number[] = [];
  // A fractional step does not fall in step with the rows.
  const step = Math.max(1, values.length / (SAMPLED_CELLS + 0.5));
  for (let at = 0; at < values.length; at += step) sample.push(values[Math.floor(at)]);
  return sample.filter(Number.isFinite);
}

/** Writes the broad grid of one frame after another. */
export class BroadMeasures {
  readonly grid: Grid;
  readonly #plane: Grid;
  readonly #scratch: Float32Array;

  constructor(
    private readonly broad: Broad,
    readonly blockColumns: number,
    readonly blockRows: number,
  ) {
    const shape = {
      columns: Math.ceil(blockColumns / 2),
      rows: Math.ceil(blockRows / 2),
      cellPx: BROAD_CELL_PX,
    };
    this.grid = createGrid(shape, Object.keys(BROAD).length);
    this.#plane = createGrid(shape);
    this.#scratch = new Float32Array(this.#plane.values.length);
  }

  /** `cast` is how far the frame's mean hue lies from those of good frames. */
  measure(blocks: Grid, mask: Mask | null, channels: Grid[], cast: number): void {
    const { broad } = this;
    const plane = this.#plane;
    const { values } = plane;

    halve(blocks, mask, Infinity, plane);
    for (let at = 0; at < values.length; at++)
      values[at] = Math.log(Math.max(values[at], 0) + broad.levelFloor);
    this.#write(BROAD.cast, 0, cast);
    this.#write(BROAD.dip, -1, 0);
    this.#smooth(broad.shadeCells);
    for (let y = 0; y < plane.rows; y++) {
      for (let x = 0; x < plane.columns; x++)
        this.grid.values[indexAt(this.grid, x, y, BROAD.dip)] += valueAt(plane, x, y);
    }
    const level = quantile(sampleOf(plane), 0.5);
    this.#write(BROAD.darker, -1, level);
    this.#write(BROAD.brighter, 1, -level);

    const texture = channels[broad.textureChannel];
    for (let y = 0, at = 0; y < plane.rows; y++) {
      const row = Math.min(y, texture.rows - 1);
      for (let x = 0; x < plane.columns; x++) {
        const column = Math.min(x, texture.columns - 1);
        const difference =
          valueAt(texture, column, row, DIFFERENCES[0]) + valueAt(texture, column, row, DIFFERENCES[1]);
        values[at++] = Math.log(difference + broad.textureFloor);
      }
    }
    // Against the quartiles, since the change may cover half of the frame.
    const textures = sampleOf(plane);
    this.#write(BROAD.lostTexture, -1, quantile(textures, 0.75));
    this.#write(BROAD.addedTexture, 1, -quantile(textures, 0.25));

    halve(channels[broad.speckChannel], null, broad.speckCap, plane);
    this.#smooth(broad.speckCells);
    this.#write(BROAD.specks, 1, 0);
  }

  #smooth(side: number): void {
    const { values, columns, rows } = this.#plane;
    slide(values, this.#scratch, columns, 1, side);
    slide(this.#scratch, values, rows, columns, side);
  }

  #write(feature: number, gain: number, offset: number): void {
    const { values, columns, rows } = this.#plane;
    const out = this.grid.values;
    for (let y = 0, from = 0; y < rows; y++) {
      for (let to = indexAt(this.grid, 0, y, feature), end = to + columns; to < end; to++)
        out[to] = gain * values[from++] + offset;
    }
  }
}
