import type { FrameSize } from './frame.js';

/** Square cells over a frame, row by row. The last row and column may be cut short. */
export interface GridShape {
  columns: number;
  rows: number;
  cellPx: number;
}

/** Each row of cells holds one run of `columns` values for each feature. Only `indexAt` knows that. */
export interface Grid<Values = Float32Array> extends GridShape {
  features: number;
  values: Values;
}

/** One value a cell. Higher is worse; -Infinity where nothing was inspected. */
export type ScoreMap = Grid;
/** 1 for each cell that is inspected, and 0 for the others. */
export type Mask = Grid<Uint8Array>;

export function shapeOver({ width, height }: FrameSize, cellPx: number): GridShape {
  return { columns: Math.ceil(width / cellPx), rows: Math.ceil(height / cellPx), cellPx };
}

export function createGrid({ columns, rows, cellPx }: GridShape, features = 1): Grid {
  return { columns, rows, features, cellPx, values: new Float32Array(columns * rows * features) };
}

export function createMask({ columns, rows, cellPx }: GridShape, values: Uint8Array): Mask {
  return { columns, rows, features: 1, cellPx, values };
}

export function indexAt(grid: Grid<unknown>, x: number, y: number, feature = 0): number {
  return (y * grid.features + feature) * grid.columns + x;
}

export const valueAt = (grid: Grid, x: number, y: number, feature = 0) =>
  grid.values[indexAt(grid, x, y, feature)];

/** With no mask, every cell is inspected. */
export const isInspected = (mask: Mask | null, x: number, y: number) =>
  !mask || mask.values[indexAt(mask, x, y)] !== 0;

/** The value of the cell that holds this pixel. */
export const valueAtPx = (grid: Grid, x: number, y: number) =>
  valueAt(grid, Math.floor(x / grid.cellPx), Math.floor(y / grid.cellPx));

/** The highest value of one feature, and at least 0. */
export function peakOfFeature(grid: Grid, feature: number): number {
  let highest = 0;
  for (let y = 0; y < grid.rows; y++) {
    for (let x = 0; x < grid.columns; x++)
      if (valueAt(grid, x, y, feature) > highest) highest = valueAt(grid, x, y, feature);
  }
  return highest;
}

/** For each cell of one feature, the best of those within `reach` by `pick`. Rows run on into each other. */
export function spreadOver<Values extends Uint8Array | Float32Array>(
  values: Values,
  columns: number,
  reach: number,
  pick: (a: number, b: number) => number,
): Values {
  return [1, columns].reduce(
    (from, step) =>
      from.map((own, at) => {
        let best = own;
        const last = Math.min(at + reach * step, from.length - 1);
        for (let other = at - Math.min(reach, Math.floor(at / step)) * step; other <= last; other += step)
          best = pick(best, from[other]);
        return best;
      }) as Values,
    values,
  );
}
