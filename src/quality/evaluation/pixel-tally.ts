import { createMask, indexAt, type ScoreMap } from '../../imaging/grid.js';
import { findRegions } from '../../imaging/connected.js';
import { areaUnder, cutCurve, sweep, type Point } from './curves.js';
import type { Mask } from '../../imaging/files/mask.js';

export const PRO_RATE_LIMIT = 0.3;

/**
 * Positive floats sort as their bits do, so the leading bits are a bin that needs no known range.
 * Twelve bits of the fraction remain: scores that differ by one part in 4,096 never share a bin.
 */
const DROPPED_BITS = 11;
const BINS = 2 ** (31 - DROPPED_BITS);
const WORST_BIN = BINS - 1;

export interface PixelFigures {
  auroc: number;
  aupro: number;
  roc: Point[];
  /** The mean overlap with each defect, up to `PRO_RATE_LIMIT`. */
  pro: Point[];
}

/** Histograms of the pixels' scores over any number of images, in constant memory. */
export class PixelTally {
  readonly #sound = new Float64Array(BINS);
  readonly #defective = new Float64Array(BINS);
  /** Each defect weighs one here, whatever its size. */
  readonly #overlap = new Float64Array(BINS);

  /** Without a map the whole frame was refused, so each of its pixels ranks worst. */
  add(mask: Mask, map: ScoreMap | null): void {
    const binAt = map ? binFinder(map) : () => WORST_BIN;
    const { width, height, defective } = mask;
    for (let y = 0; y < height; y++) {
      for (let x = 0; x < width; x++) if (!defective[y * width + x]) this.#sound[binAt(x, y)]++;
    }
    this.#addDefects(mask, binAt);
  }

  /** Counts every pixel of an image that nobody saw as misjudged. */
  addMisjudged(mask: Mask): void {
    for (const defective of mask.defective) this.#sound[WORST_BIN] += 1 - defective;
    this.#addDefects(mask, () => 0);
  }

  /** Null unless there are both sound and defective pixels. */
  figures(): PixelFigures | null {
    if (!this.#sound.some(Boolean) || !this.#defective.some(Boolean)) return null;
    const roc = sweep(this.#sound, this.#defective);
    const pro = cutCurve(sweep(this.#sound, this.#overlap), PRO_RATE_LIMIT);
    return { auroc: areaUnder(roc), aupro: areaUnder(pro), roc, pro };
  }

  #addDefects(mask: Mask, binAt: (x: number, y: number) => number): void {
    const pixels = createMask({ columns: mask.width, rows: mask.height, cellPx: 1 }, mask.defective);
    for (const { runs } of findRegions(pixels, 0, 0)) {
      const size = runs.reduce((sum, { first, last }) => sum + last - first + 1, 0);
      for (const { y, first, last } of runs) {
        for (let x = first; x <= last; x++) {
          this.#defective[binAt(x, y)]++;
          this.#overlap[binAt(x, y)] += 1 / size;
        }
      }
    }
  }
}

/** A pixel takes its cell's score. What was not inspected (-Infinity has the sign bit) ranks lowest. */
function binFinder(map: ScoreMap): (x: number, y: number) => number {
  const { columns, rows, cellPx, values } = map;
  const bits = new Int32Array(values.buffer, values.byteOffset, values.length);
  return (x, y) => {
    const column = Math.floor(x / cellPx);
    const row = Math.floor(y / cellPx);
    return column < columns && row < rows ? Math.max(bits[indexAt(map, column, row)] >> DROPPED_BITS, 0) : 0;
  };
}
