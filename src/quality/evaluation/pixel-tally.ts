import type { ScoreMap } from '../../imaging/grid.js';
import { areaUnder, cutCurve, sweep, type Point } from './curves.js';
import { regionsOf, type Mask } from './mask.js';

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
    for (const region of regionsOf(mask)) {
      for (const pixel of region) {
        const bin = binAt(pixel % mask.width, Math.floor(pixel / mask.width));
        this.#defective[bin]++;
        this.#overlap[bin] += 1 / region.length;
      }
    }
  }
}

/** A pixel takes its cell's score. What was not inspected (-Infinity has the sign bit) ranks lowest. */
function binFinder({ columns, rows, cellPx, values }: ScoreMap): (x: number, y: number) => number {
  const bits = new Int32Array(values.buffer, values.byteOffset, values.length);
  return (x, y) => {
    const column = Math.floor(x / cellPx);
    const row = Math.floor(y / cellPx);
    return column < columns && row < rows ? Math.max(bits[row * columns + column] >> DROPPED_BITS, 0) : 0;
  };
}
