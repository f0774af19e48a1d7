import { valueAt, type ScoreMap } from '../../imaging/grid.js';
import { mean } from '../statistics/summary.js';
import type { Region } from './connected.js';

/** Of a set of cells, in pixels: their bounds, and their size along and across their principal axis. */
export interface Shape {
  left: number;
  top: number;
  right: number;
  bottom: number;
  lengthPx: number;
  widthPx: number;
  /** From 0 to 179, anticlockwise as the picture is seen. */
  angleDeg: number;
}

/** Measures the region's cells that reach `floor`. At least one must. */
export function measureCells({ runs }: Region, map: ScoreMap, floor: number): Shape {
  const { cellPx } = map;
  const [xs, ys]: number[][] = [[], []];
  for (const { y, first, last } of runs) {
    for (let x = first; x <= last; x++) {
      if (valueAt(map, x, y) < floor) continue;
      xs.push(x);
      ys.push(y);
    }
  }
  const [meanX, meanY] = [mean(xs), mean(ys)];
  let [xx, xy, yy] = [0, 0, 0];
  for (let i = 0; i < xs.length; i++) {
    xx += (xs[i] - meanX) ** 2;
    xy += (xs[i] - meanX) * (ys[i] - meanY);
    yy += (ys[i] - meanY) ** 2;
  }
  const angle = Math.atan2(2 * xy, xx - yy) / 2;
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  let [min, max] = [Infinity, -Infinity];
  let [left, right] = [Infinity, 0];
  for (let i = 0; i < xs.length; i++) {
    min = Math.min(min, xs[i] * cos + ys[i] * sin);
    max = Math.max(max, xs[i] * cos + ys[i] * sin);
    left = Math.min(left, xs[i]);
    right = Math.max(right, xs[i]);
  }
  // The width of a bar that has the same variance across its axis.
  const across = Math.max(0, xx + yy - Math.hypot(xx - yy, 2 * xy)) / 2 / xs.length;
  return {
    left: left * cellPx,
    top: ys[0] * cellPx,
    right: (right + 1) * cellPx,
    bottom: (ys[ys.length - 1] + 1) * cellPx,
    lengthPx: (max - min + 1) * cellPx,
    widthPx: Math.sqrt(12 * across + 1) * cellPx,
    angleDeg: Math.round(180 - (angle * 180) / Math.PI) % 180,
  };
}
