/* The crops that a network is shown. */
import { createGrid, type Grid } from '../../imaging/grid.js';
import { between, logBetween, pick, type Random } from '../../simulator/random.js';
import { OUTPUT_PX } from './architecture.js';
import { Painter } from './painter.js';
import type { DefectPatch, Patch } from './patches.js';
import { CROP_PX } from './shapes.js';

export interface Place {
  patch: Patch;
  x: number;
  y: number;
}

/** A crop may reach this far outside its patch, so that the network learns the frame's border too. */
const OVERHANG_PX = 16;
const KNOWN_SHARE = 0.35;
const PAINTED_SHARE = 0.45;
/** Of the known defects, and of the good crops. */
const PASTED_SHARE = 0.25;
const HARD_SHARE = 0.5;
/**
 * Beside real defects, the hardest good places are drawn most often. Without any, that would teach the network to
 * overlook whatever is not quite like a painted one.
 */
const HARDEST_BIAS = 3;
/** A real defect must score as high as a plain painted one, however faint it is. */
const KNOWN_SEVERITY = 3;
const GAIN_RANGE = 1.33;
const CELLS = CROP_PX / OUTPUT_PX;

/** A square of a patch, by its top left corner. */
interface Window {
  x: number;
  y: number;
  isMirrored: boolean;
  isUpsideDown: boolean;
}

function cut(
  { columns, rows, values }: Grid<Float32Array | Uint8Array>,
  { x, y, isMirrored, isUpsideDown }: Window,
  outside: number,
  out: Float32Array,
): void {
  out.fill(outside);
  const [left, right] = [Math.max(x, 0), Math.min(x + CROP_PX, columns)];
  // Mirroring turns the whole crop by half a turn, so its rows are laid the other way first.
  const isReversed = isMirrored !== isUpsideDown;
  for (let row = Math.max(-y, 0); row < Math.min(CROP_PX, rows - y); row++) {
    const start = (y + row) * columns;
    out.set(
      values.subarray(start + left, start + right),
      (isReversed ? CROP_PX - 1 - row : row) * CROP_PX + left - x,
    );
  }
  if (isMirrored) out.reverse();
}

/** The mean of five pixels across, and then down. */
function soften(values: Float32Array): Float32Array {
  return [1, CROP_PX].reduce((from, step) => {
    const to = new Float32Array(from.length);
    for (let at = 2 * step; at < to.length - 2 * step; at++)
      to[at] = (from[at - 2 * step] + from[at - step] + from[at] + from[at + step] + from[at + 2 * step]) / 5;
    return to;
  }, values);
}

/** Draws one crop after another: good, with a painted defect, or with a known one. */
export class Examples {
  readonly crop = createGrid({ columns: CROP_PX, rows: CROP_PX, cellPx: 1 });
  /** For each cell of the crop, the fraction that is defective. */
  readonly cover = new Float32Array(CELLS * CELLS);
  /** Turns the crop's contrast into grains. */
  gain = 1;
  /** The logarithm of how far its defect exceeds the faintest that is painted. */
  severity = 0;
  isPainted = false;
  /** The good places that the network last scored highest, the highest first. */
  hard: Place[] = [];
  readonly painter: Painter;
  readonly #defects: { patch: DefectPatch; pixels: number[] }[];
  readonly #known = new Float32Array(CROP_PX * CROP_PX);
  readonly #marked = new Float32Array(CROP_PX * CROP_PX);
  readonly #mark = (pixel: number) => {
    const cell = Math.floor(pixel / CROP_PX / OUTPUT_PX) * CELLS + Math.floor((pixel % CROP_PX) / OUTPUT_PX);
    this.cover[cell] += 1 / OUTPUT_PX ** 2;
  };

  /** `grain` is that of the good material. */
  constructor(
    private readonly good: Patch[],
    defects: DefectPatch[],
    private readonly grain: number,
    private readonly random: Random,
  ) {
    this.painter = new Painter(random);
    this.#defects = defects
      .map((patch) => ({ patch, pixels: [...patch.marked.keys()].filter((at) => patch.marked[at]) }))
      .filter(({ pixels }) => pixels.length > 0);
  }

  next(): void {
    const { random } = this;
    this.cover.fill(0);
    const choice = random() - (this.#defects.length > 0 ? KNOWN_SHARE : 0);
    const isPainted = (this.isPainted = choice >= 0 && choice < PAINTED_SHARE);
    const grain = choice < 0 ? this.#cutKnown() : this.#cutGood(!isPainted);
    this.severity = isPainted ? this.painter.paint(this.crop.values, grain, this.#mark) : KNOWN_SEVERITY;
    this.gain = logBetween(random, 1 / GAIN_RANGE, GAIN_RANGE) / Math.sqrt(this.grain * grain);
  }

  #window({ columns, rows }: Grid, near?: Omit<Place, 'patch'>): Window {
    const { random } = this;
    const along = (sizePx: number, nearPx?: number) => {
      const last = Math.max(sizePx + OVERHANG_PX - CROP_PX, 0);
      const start =
        nearPx === undefined
          ? between(random, -OVERHANG_PX, last)
          : Math.min(Math.max(nearPx - CROP_PX * between(random, 0.25, 0.75), -OVERHANG_PX), last);
      return Math.round(start);
    };
    return {
      x: along(columns, near?.x),
      y: along(rows, near?.y),
      isMirrored: random() < 0.5,
      isUpsideDown: random() < 0.5,
    };
  }

  /** Gives the crop's grain, as the next does too. */
  #cutGood(mayBeHard: boolean): number {
    const { random, hard, crop } = this;
    const bias = this.#defects.length > 0 ? HARDEST_BIAS : 1;
    const place =
      mayBeHard && random() < HARD_SHARE ? hard.at(Math.floor(hard.length * random() ** bias)) : undefined;
    const patch = place?.patch ?? pick(random, this.good);
    // A narrow part leaves most of its frame uninspected.
    for (let attempt = 0; attempt < 8; attempt++) {
      cut(patch.contrast, this.#window(patch.contrast, place), NaN, crop.values);
      if (place || !Number.isNaN(crop.values[((CROP_PX + 1) * CROP_PX) / 2])) break;
    }
    return patch.grain;
  }

  #cutKnown(): number {
    const { random } = this;
    const { patch, pixels } = pick(random, this.#defects);
    const { columns } = patch.contrast;
    const pixel = pick(random, pixels);
    const window = this.#window(patch.contrast, { x: pixel % columns, y: Math.floor(pixel / columns) });
    const [crop, known, marked] = [this.crop.values, this.#known, this.#marked];
    cut(patch.contrast, window, NaN, known);
    cut({ ...patch.contrast, values: patch.marked }, window, 0, marked);
    let { grain } = patch;
    if (random() < PASTED_SHARE) {
      // On other good material, so that the network does not learn the defect's surroundings.
      grain = this.#cutGood(false);
      const [alpha, scale] = [soften(marked), Math.sqrt(grain / patch.grain)];
      for (let at = 0; at < crop.length; at++) {
        if (alpha[at] > 0 && !Number.isNaN(known[at]))
          crop[at] += Math.min(2 * alpha[at], 1) * (Math.max(scale * known[at], -1) - crop[at]);
      }
    } else crop.set(known);
    for (let at = 0; at < crop.length; at++)
      if (marked[at] && !Number.isNaN(crop[at] + known[at])) this.#mark(at);
    return grain;
  }
}
