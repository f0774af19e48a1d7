import { lumaAt, whiteLevel, type Frame } from '../../imaging/frame.js';
import { indexAt, type Grid } from '../../imaging/grid.js';
import { BLOCK_PX } from '../extractor.js';
import type { Background } from '../model.js';
import { boundingCorners, convexHull, depthInside, type Point } from './hull.js';
import { materialSpansPx, type Material } from './material.js';

/** The features of the outline's grid, all in pixels. */
export const OUTLINE_FAULTS = ['notch', 'chipped corner', 'too narrow'];

/** The mean uncorrected luma of a square, moved inside the frame if need be. */
function meanLuma(frame: Frame, left: number, top: number, sidePx: number): number {
  const { width, height, channels, pixels } = frame;
  const x0 = Math.max(0, Math.min(left, width - sidePx));
  const y0 = Math.max(0, Math.min(top, height - sidePx));
  let sum = 0;
  for (let y = y0; y < y0 + sidePx; y++) {
    for (let at = y * width + x0, end = at + sidePx; at < end; at++) sum += lumaAt(pixels, channels, at);
  }
  return (sum * 255) / whiteLevel(frame) / sidePx ** 2;
}

/** Finds the material's edge to a pixel or two, starting from the blocks in which it lies. */
function tracePoints(frame: Frame, { edges, level, backgroundLevel }: Material, probePx: number): Point[] {
  const points: Point[] = [];
  for (const { side, entries, steps } of edges) {
    const [lengthPx, breadthPx] = side.across ? [frame.width, frame.height] : [frame.height, frame.width];
    const inward = (px: number) => (side.reversed ? side.depth * BLOCK_PX - px : px);
    const luma = (px: number, along: number, sidePx: number) => {
      const start = inward(px) - (side.reversed ? sidePx : 0);
      return side.across ? meanLuma(frame, start, along, sidePx) : meanLuma(frame, along, start, sidePx);
    };
    steps.forEach((step, line) => {
      if (step === side.depth) return;
      const inner = Math.min(step + 1, side.depth - 1);
      // These pixels are uncorrected, so they take the gain that the correction gave their block.
      const gain = (side.level(line, inner) + 1) / (luma(inner * BLOCK_PX, line * BLOCK_PX, BLOCK_PX) + 1);
      const firstPx = Math.max(step - 1, entries[line]) * BLOCK_PX;
      for (
        let along = line * BLOCK_PX;
        along < Math.min((line + 1) * BLOCK_PX, breadthPx);
        along += probePx
      ) {
        for (let px = firstPx; px <= (step + 2) * BLOCK_PX; px++) {
          if ((gain * luma(px, along, probePx) - backgroundLevel) / (level - backgroundLevel) < 0.5) continue;
          const depth = Math.min(Math.max(inward(px === firstPx ? px : px + probePx / 2), 0), lengthPx);
          const middle = Math.min(along + probePx / 2, breadthPx);
          points.push(side.across ? { x: depth, y: middle } : { x: middle, y: depth });
          break;
        }
      }
    });
  }
  return points;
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
  const points = tracePoints(frame, material, probePx);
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
}
