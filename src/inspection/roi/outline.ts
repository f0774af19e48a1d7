import { lumaAt, whiteLevel, type Frame } from '../../imaging/frame.js';
import { indexAt, type Grid } from '../../imaging/grid.js';
import { BLOCK_PX } from '../extractor.js';
import type { Background } from '../model.js';
import { median } from '../statistics/summary.js';
import { boundingCorners, boundsOf, convexHull, depthInside, isWithin, type Point } from './hull.js';
import { materialSpansPx, type Material } from './material.js';
import type { Side } from './sides.js';

/** The features of the outline's grid. All are in pixels, but the last is the logarithm of a ratio. */
export const OUTLINE_FAULTS = ['notch', 'chipped corner', 'too narrow', 'gap', 'mark on the rim'];
/** Added to a grey level, so that the noise of a black rim stays small in a ratio. */
const LEVEL_FLOOR = 8;

/** Of the material near an edge against that of the frame, as the logarithm of a ratio. */
const MAX_UNEVENNESS = 0.25;

/** `rim` is the contrast of the two probes just inside the edge, against the material further in. */
type EdgePoint = Point & { rim: number[]; side: Side };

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
function tracePoints(
  frame: Frame,
  { edges, level, backgroundLevel }: Material,
  probePx: number,
): EdgePoint[] {
  const points: EdgePoint[] = [];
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
          const logLuma = (insetPx: number, sidePx: number) =>
            Math.log(luma(px + insetPx, along, sidePx) + LEVEL_FLOOR);
          // Dirt on the conveyor can pass for the edge, and then what lies further in is no material.
          const usual = Math.log(level / gain + LEVEL_FLOOR);
          const inside = Math.min(
            Math.max(logLuma(4 * probePx, 2 * probePx), usual - MAX_UNEVENNESS),
            usual + MAX_UNEVENNESS,
          );
          const rim = [logLuma(probePx, probePx) - inside, logLuma(2 * probePx, probePx) - inside];
          points.push({ x: side.across ? depth : middle, y: side.across ? middle : depth, rim, side });
          break;
        }
      }
    });
  }
  return points;
}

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
  const usual = [0, 1].map((probe) => median(points.map(({ rim }) => rim[probe])));
  return points.map(({ rim }) => {
    const [outer, inner] = rim.map((value, probe) => awayFromBackground * (value - usual[probe]));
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
  for (const point of gapPoints(material, hull)) mark(3, point, depthInside(hull, point));
  const awayFromBackground = Math.sign(material.level - material.backgroundLevel);
  for (const { side } of material.edges.filter((_, index) => background.sides[index])) {
    const onSide = points.filter((point) => point.side === side);
    rimContrasts(onSide, awayFromBackground).forEach((contrast, index) => mark(4, onSide[index], contrast));
  }
}
