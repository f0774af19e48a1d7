/* Finds pictures of one piece that were saved again, taken twice, or moved by a few pixels. */
import { lumaAt, whiteLevel, type Frame } from '../../imaging/frame.js';
import { mean, quantile } from '../statistics/summary.js';

const CELLS = 16;
const CELL_SAMPLES = 12;
const PATCH_PX = 48;
const MAX_SHIFT_PX = 4;
const SHIFTS = 2 * MAX_SHIFT_PX + 1;
const SIDE_PX = PATCH_PX + 2 * MAX_SHIFT_PX;
/** Only pictures whose layouts correlate this well are compared in detail. */
const MIN_LAYOUT_CORRELATION = 0.5;
/** Pictures of a piece that stands still have at least this. */
const STILL_LAYOUT_CORRELATION = 0.95;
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
/** Whole frames are compared in up to this many squares of 2x2 pixels to each of the next number of steps. */
const MAX_SQUARES = 600;
const SQUARE_STEPS = 6;
/** The most that a sensor's noise makes two pictures of a square differ, as a mean square of grey levels. */
const NOISE = 4;
/** A square that differs by more, and correlates less than this, shows something else. In a copy, few of the detailed ones do. */
const SAME_CORRELATION = 0.7;
const MAX_DIFFERENT_SHARE = 0.1;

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

/** The shift at which the middles correlate best. */
function bestShift({ patch: a }: Sketch, { patch: b }: Sketch) {
  const own = momentsOf(a)[(SHIFTS ** 2 - 1) / 2];
  return momentsOf(b).reduce(
    (best, { sum, spread }, shift) => {
      const products = patchProducts(a, b, shift % SHIFTS, Math.floor(shift / SHIFTS));
      const covariance = products - (own.sum * sum) / PATCH_PX ** 2;
      const correlation = covariance / (own.spread * spread);
      if (!(correlation > best.correlation)) return best;
      return {
        correlation,
        x: (shift % SHIFTS) - MAX_SHIFT_PX,
        y: Math.floor(shift / SHIFTS) - MAX_SHIFT_PX,
      };
    },
    { correlation: 0, x: 0, y: 0 },
  );
}

/** Whether this is far more than the frame correlates with others, which may be of another material. */
function isStriking(correlation: number, sketch: Sketch, other: Sketch, all: Sketch[]): boolean {
  if (correlation >= SURE_CORRELATION) return true;
  if (correlation < 1 - DIFFERENCE_FRACTION) return false;
  const strangers = all.slice(0, COMPARED_FRAMES + 2).filter((one) => one !== sketch && one !== other);
  const typical = quantile([0, ...strangers.map((one) => bestShift(sketch, one).correlation)], 0.7);
  return 1 - correlation <= DIFFERENCE_FRACTION * (1 - typical);
}

/** The fractions of the squares that have detail, that differ by more than noise, and that show something else. */
function compareFrames(one: Frame, other: Frame, gain: number, shift: { x: number; y: number }) {
  const { width, height } = one;
  const sidePx = 2 * SQUARE_STEPS;
  const pitchPx = Math.max(Math.ceil(Math.sqrt((width * height) / MAX_SQUARES)), sidePx);
  const read = ({ pixels, channels, width: stride }: Frame, left: number, top: number, scale: number) =>
    new Float32Array(SQUARE_STEPS ** 2).map((_, step) => {
      const at = (top + 2 * Math.floor(step / SQUARE_STEPS)) * stride + left + 2 * (step % SQUARE_STEPS);
      const pair = (first: number) => lumaAt(pixels, channels, first) + lumaAt(pixels, channels, first + 1);
      return (scale * (pair(at) + pair(at + stride))) / 4;
    });
  const counts = { all: 0, detailed: 0, changed: 0, different: 0 };
  for (
    let top = MAX_SHIFT_PX;
    top + sidePx + MAX_SHIFT_PX <= Math.min(height, other.height);
    top += pitchPx
  ) {
    for (
      let left = MAX_SHIFT_PX;
      left + sidePx + MAX_SHIFT_PX <= Math.min(width, other.width);
      left += pitchPx
    ) {
      const a = read(one, left, top, 255 / whiteLevel(one));
      const b = read(other, left + shift.x, top + shift.y, (gain * 255) / whiteLevel(one));
      const [meanA, meanB] = [mean(a), mean(b)];
      const detail = mean(a.map((level, at) => (level - meanA) ** 2 + (b[at] - meanB) ** 2));
      const difference = mean(a.map((level, at) => (level - b[at]) ** 2));
      counts.all++;
      if (detail > 4 * NOISE) counts.detailed++;
      if (difference > NOISE) counts.changed++;
      if (difference > Math.max(4 * NOISE, (1 - SAME_CORRELATION) * detail)) counts.different++;
    }
  }
  const { all, detailed, changed, different } = counts;
  return { detailed: detailed / all, changed: changed / all, different: different / all };
}

interface Sketched {
  place: number;
  sketch: Sketch;
}

export class NearCopies {
  /** By the two frames' places. */
  readonly #answers = new Map<string, boolean>();

  constructor(private readonly read: (place: number) => Promise<Frame>) {}

  /** The places of the frames that are no near copy of an earlier one. */
  async without(frames: Sketched[]): Promise<number[]> {
    const sketches = frames.map(({ sketch }) => sketch);
    const kept: Sketched[] = [];
    for (const frame of frames) {
      const { sketch } = frame;
      const candidates: { other: Sketched; correlation: number }[] = [];
      for (const other of kept.slice(-MAX_COMPARED)) {
        const ratio = sketch.level / other.sketch.level;
        const correlation =
          Math.max(ratio, 1 / ratio) > MAX_LEVEL_RATIO ? 0 : layoutCorrelation(sketch, other.sketch);
        if (correlation >= MIN_LAYOUT_CORRELATION) candidates.push({ other, correlation });
      }
      let isCopy = false;
      for (const { other } of candidates.sort((a, b) => b.correlation - a.correlation).slice(0, CANDIDATES)) {
        const key = `${frame.place} ${other.place}`;
        isCopy = this.#answers.get(key) ?? (await this.#isCopy(frame, other, sketches));
        this.#answers.set(key, isCopy);
        if (isCopy) break;
      }
      if (!isCopy) kept.push(frame);
    }
    return kept.map(({ place }) => place);
  }

  /**
   * The middles alone cannot tell. They are alike in different pieces of a striped cloth, or where they show the belt,
   * and on smooth material they are mostly noise.
   */
  async #isCopy(one: Sketched, other: Sketched, all: Sketch[]): Promise<boolean> {
    const best = bestShift(one.sketch, other.sketch);
    const isAlike = isStriking(best.correlation, one.sketch, other.sketch, all);
    if (!isAlike && layoutCorrelation(one.sketch, other.sketch) < STILL_LAYOUT_CORRELATION) return false;
    const [a, b] = await Promise.all([this.read(one.place), this.read(other.place)]);
    const gain = one.sketch.level / other.sketch.level;
    const shifted = isAlike && compareFrames(a, b, gain, best);
    if (shifted && shifted.different <= MAX_DIFFERENT_SHARE * shifted.detailed) return true;
    const { detailed, changed } = compareFrames(a, b, gain, { x: 0, y: 0 });
    return changed < MAX_DIFFERENT_SHARE * detailed;
  }
}
