import type { Frame } from '../../imaging/frame.js';
import { indexAt, type Grid } from '../../imaging/grid.js';
import { BLOCK_PX } from '../extractor.js';
import type { Background } from '../model.js';
import { median } from '../statistics/summary.js';
import { traceEdge, type EdgePoint } from './edge.js';
import { boundingCorners, boundsOf, convexHull, depthInside, isWithin, type Point } from './hull.js';
import { materialSpansPx, type Material } from './material.js';

/** The features of the outline's grid. All are in pixels, but the last is the logarithm of a ratio. */
export const OUTLINE_FAULTS = ['notch', 'chipped corner', 'too narrow', 'gap', 'mark on the rim'];

/** A line of blocks that meets no material, but lies within the material's bounds, runs through a split. */
function gapPoints({ edges }: Material, hull: Point[]): Point[] {
  const bounds = boundsOf(hull);
  const points: Point[] = [];
  for (const { side, entries, steps } of edges.filter((edge) => !edge.side.reversed)) {
    for (let line = 0; line < side.lines; line++) {
      for (let step = entries[line]; steps[line] === side.depth && step < side.depth; step++) {
        const point = { x: (side.x(line, step) + 0.5) * BLOCK_PX, y: (side.y(line, step) + 0.5) * BLOCK_PX };
        if (isWithin(point, bounds)) points.push(point);
      }
    }
  }
  return points;
}

/** No window fits on the outermost blocks, so each place on an edge is compared with the rest of that edge. */
function rimContrasts(points: EdgePoint[], awayFromBackground: number): number[] {
  const usualOuter = median(points.map(({ outerRim }) => outerRim));
  const usualInner = median(points.map(({ innerRim }) => innerRim));
  return points.map(({ outerRim, innerRim }) => {
    const outer = awayFromBackground * (outerRim - usualOuter);
    const inner = awayFromBackground * (innerRim - usualInner);
    // A mark like the background that reaches the outer probe is a notch, and is measured as one.
    return Math.max(outer, inner, Math.min(outer, 0) - inner);
  });
}

/** Writes into `out` what is wrong with the material's outline, wherever in the frame that lies. */
export function measureOutline(
  frame: Frame,
  material: Material,
  background: Background,
  probePx: number,
  out: Grid,
): void {
  const { columns, rows, values } = out;
  values.fill(0);
  const mark = (fault: number, { x, y }: Point, sizePx: number, reachPx = 0) => {
    const block = (px: number, count: number) => Math.min(Math.max(Math.floor(px / BLOCK_PX), 0), count - 1);
    for (let row = block(y - reachPx, rows); row <= block(y + reachPx, rows); row++) {
      for (let column = block(x - reachPx, columns); column <= block(x + reachPx, columns); column++) {
        const at = indexAt(out, column, row, fault);
        values[at] = Math.max(values[at], sizePx);
      }
    }
  };
  const pointsBySide = material.edges.map((edge) => traceEdge(frame, material, edge, probePx));
  const points = pointsBySide.flat();
  const hull = convexHull(points);
  if (hull.length < 3) return;
  const spansPx = materialSpansPx(material);
  const shortfallPx = Math.max(...background.spansPx.map((usual, axis) => usual - spansPx[axis]));
  for (const point of points) {
    const depthPx = depthInside(hull, point);
    mark(0, point, depthPx, Math.min(depthPx / 2, BLOCK_PX));
    mark(2, point, shortfallPx);
  }
  // A part with a corner knocked off is still convex, but no longer fills its rectangle.
  for (const corner of boundingCorners(hull)) {
    const gapPx = -depthInside(hull, corner);
    mark(1, corner, gapPx, gapPx);
  }
  for (const point of gapPoints(material, hull)) mark(3, point, depthInside(hull, point));
  const awayFromBackground = Math.sign(material.level - material.backgroundLevel);
  for (const onSide of pointsBySide.filter((_, index) => background.sides[index]))
    rimContrasts(onSide, awayFromBackground).forEach((contrast, index) => mark(4, onSide[index], contrast));
}
