import { valueAt, type ScoreMap } from '../../imaging/grid.js';
import type { Region, Run } from '../../imaging/connected.js';

const MAX_COURSE_POINTS = 24;

/** Of a set of cells, in pixels: their bounds, and their size along and across their principal axis. */
export interface Shape {
  /** The cells, row by row. In an outline, each is one pixel. */
  runs: Run[];
  cellPx: number;
  left: number;
  top: number;
  right: number;
  bottom: number;
  areaPx: number;
  lengthPx: number;
  widthPx: number;
  /** Of the principal axis, clockwise as the picture is seen. */
  angleRad: number;
}

function forEachCell(runs: Run[], visit: (x: number, y: number) => void): void {
  for (const { y, first, last } of runs) for (let x = first; x <= last; x++) visit(x, y);
}

export function measureShape(runs: Run[], cellPx: number): Shape {
  let [count, sumX, sumY] = [0, 0, 0];
  forEachCell(runs, (x, y) => {
    count++;
    sumX += x;
    sumY += y;
  });
  const meanX = sumX / count;
  const meanY = sumY / count;
  let [xx, xy, yy] = [0, 0, 0];
  forEachCell(runs, (x, y) => {
    xx += (x - meanX) ** 2;
    xy += (x - meanX) * (y - meanY);
    yy += (y - meanY) ** 2;
  });
  const angleRad = Math.atan2(2 * xy, xx - yy) / 2;
  const { min, max } = reachAlong(runs, angleRad);
  // The width of a bar that has the same variance across its axis.
  const across = Math.max(0, xx + yy - Math.hypot(xx - yy, 2 * xy)) / 2 / count;
  return {
    runs,
    cellPx,
    left: runs.reduce((left, run) => Math.min(left, run.first), Infinity) * cellPx,
    top: runs[0].y * cellPx,
    right: (runs.reduce((right, run) => Math.max(right, run.last), 0) + 1) * cellPx,
    bottom: (runs[runs.length - 1].y + 1) * cellPx,
    areaPx: count * cellPx ** 2,
    lengthPx: (max - min + 1) * cellPx,
    widthPx: Math.sqrt(12 * across + 1) * cellPx,
    angleRad,
  };
}

function reachAlong(runs: Run[], angleRad: number) {
  const cos = Math.cos(angleRad);
  const sin = Math.sin(angleRad);
  const reach = { min: Infinity, max: -Infinity };
  for (const { y, first, last } of runs) {
    reach.min = Math.min(reach.min, first * cos + y * sin, last * cos + y * sin);
    reach.max = Math.max(reach.max, first * cos + y * sin, last * cos + y * sin);
  }
  return reach;
}

/** Measures the region's cells that reach `floor`. At least one must. */
export function measureCells({ runs }: Region, map: ScoreMap, floor: number): Shape {
  const cells: Run[] = [];
  forEachCell(runs, (x, y) => valueAt(map, x, y) >= floor && cells.push({ y, first: x, last: x }));
  return measureShape(cells, map.cellPx);
}

/** The middle line of a long shape, with a point about every `stepPx`, and its length. */
export function traceCourse({ runs, cellPx, angleRad, lengthPx }: Shape, stepPx: number) {
  const cos = Math.cos(angleRad);
  const sin = Math.sin(angleRad);
  const { min, max } = reachAlong(runs, angleRad);
  // Shorter steps would follow the cells' corners.
  const count = Math.min(Math.ceil(lengthPx / Math.max(stepPx, 3 * cellPx)), MAX_COURSE_POINTS - 2);
  const slices = Array.from({ length: count }, () => ({ along: 0, across: 0, cells: 0 }));
  forEachCell(runs, (x, y) => {
    const along = x * cos + y * sin;
    const slice = slices[Math.floor((count * (along - min)) / (max - min + 1))];
    slice.along += along;
    slice.across += y * cos - x * sin;
    slice.cells++;
  });
  const middles = slices
    .filter(({ cells }) => cells > 0)
    .map(({ along, across, cells }) => ({ along: along / cells, across: across / cells }));
  const line = [{ ...middles[0], along: min }, ...middles, { ...middles[middles.length - 1], along: max }];
  const steps = line
    .slice(1)
    .map(({ along, across }, i) => Math.hypot(along - line[i].along, across - line[i].across));
  const toPx = (cells: number) => Math.floor((cells + 0.5) * cellPx);
  return {
    course: line.map(({ along, across }): [number, number] => [
      toPx(along * cos - across * sin),
      toPx(along * sin + across * cos),
    ]),
    lengthPx: steps.reduce((sum, step) => sum + step, 1) * cellPx,
  };
}
