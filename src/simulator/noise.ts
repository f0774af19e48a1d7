import type { Random } from './random.js';

function ease(fraction: number): number {
  return fraction * fraction * (3 - 2 * fraction);
}

/** Fills `line` with a smooth random curve from -1 to 1 that turns about every `cellPx`. */
export function smoothLine(
  line: Float32Array,
  cellPx: number,
  random: Random,
  start = random(),
): Float32Array {
  const step = 1 / cellPx;
  let from = 2 * random() - 1;
  let to = 2 * random() - 1;
  for (let x = 0, fraction = start; x < line.length; x++, fraction += step) {
    if (fraction >= 1) {
      fraction -= 1;
      from = to;
      to = 2 * random() - 1;
    }
    line[x] = from + (to - from) * ease(fraction);
  }
  return line;
}

/** Smooth noise from -1 to 1, made a row at a time so that it stays in the cache. */
export class NoiseRows {
  private above: Float32Array;
  private below: Float32Array;
  private readonly row: Float32Array;
  private fraction: number;

  constructor(
    width: number,
    private readonly cellWidthPx: number,
    private readonly cellHeightPx: number,
    private readonly random: Random,
  ) {
    this.above = smoothLine(new Float32Array(width), cellWidthPx, random);
    this.below = smoothLine(new Float32Array(width), cellWidthPx, random);
    this.row = new Float32Array(width);
    this.fraction = random();
  }

  /** The next call writes over the row. */
  next(): Float32Array {
    this.fraction += 1 / this.cellHeightPx;
    if (this.fraction >= 1) {
      this.fraction -= 1;
      [this.above, this.below] = [this.below, smoothLine(this.above, this.cellWidthPx, this.random)];
    }
    const { above, below, row } = this;
    const weight = ease(this.fraction);
    for (let x = 0; x < row.length; x++) row[x] = above[x] + (below[x] - above[x]) * weight;
    return row;
  }
}

/** Writes the grey levels of row `y` under even light. Rows are asked for in order, from the top. */
type RowPainter = (row: Float32Array, y: number) => void;
export type Texture = (width: number, height: number, random: Random) => RowPainter;
