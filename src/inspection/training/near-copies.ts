/* Finds pictures of one piece that were saved again, taken twice, or moved by a few pixels. */
import { lumaAt, type Frame } from '../../imaging/frame.js';
import { mean, quantile } from '../statistics/summary.js';

const CELLS = 16;
const CELL_SAMPLES = 12;
const PATCH_PX = 48;
const MAX_SHIFT_PX = 4;
const SHIFTS = 2 * MAX_SHIFT_PX + 1;
const SIDE_PX = PATCH_PX + 2 * MAX_SHIFT_PX;
/** Only pictures whose layouts correlate this well are compared in detail. */
const MIN_LAYOUT_CORRELATION = 0.5;
const CANDIDATES = 2;
/** Another exposure of one piece still teaches something. */
const MAX_LEVEL_RATIO = 1.15;
/** A near copy differs by less than this fraction of what two pieces do, which is little for a print or a mesh. */
const DIFFERENCE_FRACTION = 0.25;
/** No two pieces are so alike. */
const SURE_CORRELATION = 0.99;
const COMPARED_FRAMES = 10;
/** Bounds the time, which grows with the square. The console records no more. */
const MAX_COMPARED = 5000;

export interface Sketch {
  level: number;
  /** Each cell's mean less that of its neighbours, scaled to a length of 1. */
  layout: Float32Array;
  /** The middle of the picture, lightly smoothed. */
  patch: Float32Array;
}

export function sketchOf({ width, height, channels, pixels }: Frame): Sketch {
  const clamp = (value: number, size: number) => Math.min(Math.max(Math.floor(value), 0), size - 1);
  const luma = (x: number, y: number) => lumaAt(pixels, channels, clamp(y, height) * width + clamp(x, width));
  const [cellWidth, cellHeight] = [width / CELLS, height / CELLS];
  const [stepX, stepY] = [cellWidth, cellHeight].map((px) =>
    px > 4 * CELL_SAMPLES ? px / (4 * CELL_SAMPLES) : 1,
  );
  const cells = Array.from({ length: CELLS ** 2 }, (_, cell) => {
    const [left, top] = [(cell % CELLS) * cellWidth, Math.floor(cell / CELLS) * cellHeight];
    let sum = 0;
    let count = 0;
    for (let y = 0; y < cellHeight; y += stepY)
      for (let x = 0; x < cellWidth; x += stepX, count++) sum += luma(left + x, top + y);
    return sum / count;
  });
  const cellAt = (x: number, y: number) => cells[clamp(y, CELLS) * CELLS + clamp(x, CELLS)];
  const layout = Float32Array.from(cells, (level, cell) => {
    const [x, y] = [cell % CELLS, Math.floor(cell / CELLS)];
    return 4 * level - cellAt(x - 1, y) - cellAt(x + 1, y) - cellAt(x, y - 1) - cellAt(x, y + 1);
  });
  const length = Math.hypot(...layout) || 1;
  const patch = new Float32Array(SIDE_PX ** 2).map((_, at) => {
    const x = (width - SIDE_PX) / 2 + (at % SIDE_PX);
    const y = (height - SIDE_PX) / 2 + Math.floor(at / SIDE_PX);
    return luma(x, y) + luma(x + 1, y) + luma(x, y + 1) + luma(x + 1, y + 1);
  });
  return { level: mean(cells), layout: layout.map((value) => value / length), patch };
}

function layoutCorrelation({ layout: a }: Sketch, { layout: b }: Sketch): number {
  let sum = 0;
  for (let cell = 0; cell < a.length; cell++) sum += a[cell] * b[cell];
  return sum;
}

/** The sum of the products of the middle of `a` with `b` from this corner on. */
function patchProducts(a: Float32Array, b: Float32Array, left: number, top: number): number {
  // Two sums, so that no addition waits for the one before it.
  let even = 0;
  let odd = 0;
  for (let y = 0; y < PATCH_PX; y++) {
    const middle = (y + MAX_SHIFT_PX) * SIDE_PX + MAX_SHIFT_PX;
    for (let x = 0, at = (y + top) * SIDE_PX + left; x < PATCH_PX; x += 2, at += 2) {
      even += a[middle + x] * b[at];
      odd += a[middle + x + 1] * b[at + 1];
    }
  }
  return even + odd;
}

const moments = new WeakMap<Float32Array, { sum: number; spread: number }[]>();

/** For each shift: the patch's sum, and the root of the sum of its squared deviations. */
function momentsOf(patch: Float32Array) {
  const known = moments.get(patch);
  if (known) return known;
  const byShift = Array.from({ length: SHIFTS ** 2 }, (_, shift) => {
    let sum = 0;
    let squares = 0;
    for (let y = 0, first = Math.floor(shift / SHIFTS) * SIDE_PX + (shift % SHIFTS); y < PATCH_PX; y++) {
      for (let at = first + y * SIDE_PX, end = at + PATCH_PX; at < end; at++) {
        sum += patch[at];
        squares += patch[at] * patch[at];
      }
    }
    return { sum, spread: Math.sqrt(squares - sum ** 2 / PATCH_PX ** 2) };
  });
  moments.set(patch, byShift);
  return byShift;
}

/** At the best shift. */
function patchCorrelation({ patch: a }: Sketch, { patch: b }: Sketch): number {
  const own = momentsOf(a)[(SHIFTS ** 2 - 1) / 2];
  return momentsOf(b).reduce((best, { sum, spread }, shift) => {
    const products = patchProducts(a, b, shift % SHIFTS, Math.floor(shift / SHIFTS));
    const covariance = products - (own.sum * sum) / PATCH_PX ** 2;
    return own.spread * spread > 0 ? Math.max(best, covariance / (own.spread * spread)) : best;
  }, 0);
}

/** Whether these two are far more alike than the first is with other frames, which may be of another material. */
function isNearCopy(sketch: Sketch, other: Sketch, all: Sketch[]): boolean {
  const correlation = patchCorrelation(sketch, other);
  if (correlation >= SURE_CORRELATION) return true;
  if (correlation < 1 - DIFFERENCE_FRACTION) return false;
  const strangers = all.slice(0, COMPARED_FRAMES + 2).filter((one) => one !== sketch && one !== other);
  const typical = quantile([0, ...strangers.map((one) => patchCorrelation(sketch, one))], 0.7);
  return 1 - correlation <= DIFFERENCE_FRACTION * (1 - typical);
}

/** The indices of the sketches that are no near copy of an earlier one. */
export function withoutNearCopies(sketches: Sketch[]): number[] {
  const kept: number[] = [];
  sketches.forEach((sketch, index) => {
    const candidates: { other: Sketch; correlation: number }[] = [];
    for (const other of kept.slice(-MAX_COMPARED).map((earlier) => sketches[earlier])) {
      if (Math.max(sketch.level / other.level, other.level / sketch.level) > MAX_LEVEL_RATIO) continue;
      const correlation = layoutCorrelation(sketch, other);
      if (correlation >= MIN_LAYOUT_CORRELATION) candidates.push({ other, correlation });
    }
    const likeliest = candidates.sort((a, b) => b.correlation - a.correlation).slice(0, CANDIDATES);
    if (!likeliest.some(({ other }) => isNearCopy(sketch, other, sketches))) kept.push(index);
  });
  return kept;
}
