import { cellCount, findRegions, type Run } from '../../imaging/connected.js';
import { lumaAt, whiteLevel, type Frame } from '../../imaging/frame.js';
import { createGrid, indexAt, isInspected, shapeOver, type Grid, type Mask } from '../../imaging/grid.js';
import { BLOCK_PX } from '../extractor.js';
import { measureShape } from '../regions/shape.js';
import { spread } from '../statistics/summary.js';
import { CueReader, stepOf } from './cues.js';
import { CUES, type Belt } from './model.js';

/** A belt that seems more than this factor darker or brighter than in training is something else. */
const MAX_LIGHT_FACTOR = 2;
/** Added to a belt's grey level, so that the noise of a black one stays small in a ratio. */
export const LEVEL_FLOOR = 4;
const SAMPLED_CELLS = 1009;
/** A line up to this wide that looks like the belt is a mark on the part, and does not divide it. */
export const MAX_LINE_PX = 8;

/** Calls `visit` with the pixel in the middle of each cell that lies in the drawn area. */
export function eachCell(
  { width, height }: Frame,
  drawn: Mask | null,
  cellPx: number,
  visit: (x: number, y: number, cell: number) => void,
): void {
  for (let top = 0, cell = 0; top < height; top += cellPx) {
    const y = Math.min(top + (cellPx >> 1), height - 1);
    for (let left = 0; left < width; left += cellPx, cell++) {
      const x = Math.min(left + (cellPx >> 1), width - 1);
      if (isInspected(drawn, (x / BLOCK_PX) | 0, (y / BLOCK_PX) | 0)) visit(x, y, cell);
    }
  }
}

/** The mean of each cell and its eight neighbours, among those that are not NaN. */
export function smoothed(grid: Grid): Grid {
  const { columns, rows, values } = grid;
  const out = createGrid(grid);
  // Of the three rows, for each column and one more on either side.
  const sums = new Float32Array(columns + 2);
  const counts = new Uint8Array(columns + 2);
  for (let y = 0; y < rows; y++) {
    sums.fill(0);
    counts.fill(0);
    for (let row = Math.max(y - 1, 0); row <= Math.min(y + 1, rows - 1); row++) {
      for (let x = 1, at = row * columns; x <= columns; x++, at++) {
        if (Number.isNaN(values[at])) continue;
        sums[x] += values[at];
        counts[x]++;
      }
    }
    for (let x = 0, at = y * columns; x < columns; x++, at++) {
      const mean = (sums[x] + sums[x + 1] + sums[x + 2]) / (counts[x] + counts[x + 1] + counts[x + 2]);
      out.values[at] = Number.isNaN(values[at]) ? NaN : mean;
    }
  }
  return out;
}

/** Connected cells of material, or of belt. The place is their centroid. */
export interface Blob {
  x: number;
  y: number;
  areaPx: number;
  bounds: { left: number; top: number; right: number; bottom: number };
  /** The mean grey level of its cells. */
  level: number;
  /** It reaches the border of the view. */
  isCut: boolean;
}

/** One frame, as material and belt. */
export class View {
  /** For each cell: up to 1 on material, down to -1 on the belt, and NaN outside the drawn area. */
  readonly cover: Grid;
  /** The grey level in the middle of each cell. */
  readonly levels: Grid;
  /** Roughly, against that in training. */
  readonly light: number;
  readonly #reader: CueReader;
  readonly #says: { cue: number; table: Float32Array }[];

  constructor(
    readonly frame: Frame,
    readonly drawn: Mask | null,
    readonly belt: Belt,
    cellPx: number,
  ) {
    const { says, rank, level } = belt;
    const { pixels, channels, width } = frame;
    const levels = (this.levels = createGrid(shapeOver(frame, cellPx)));
    const counts = new Uint32Array(256);
    const scale = 255 / whiteLevel(frame);
    levels.values.fill(NaN);
    eachCell(frame, drawn, cellPx, (x, y, cell) => {
      counts[Math.round((levels.values[cell] = scale * lumaAt(pixels, channels, y * width + x)))]++;
    });
    let below = rank * counts.reduce((sum, count) => sum + count, 0);
    const ratio = (counts.findIndex((count) => (below -= count) < 0) + LEVEL_FLOOR) / (level + LEVEL_FLOOR);
    const cues = CUES.filter((cue) => says[cue]);
    this.light = Math.max(ratio, 1 / ratio) < MAX_LIGHT_FACTOR ? ratio : 1;
    this.#reader = new CueReader(frame, cues, this.light);
    this.#says = cues.map((cue) => ({ cue: CUES.indexOf(cue), table: Float32Array.from(says[cue] ?? []) }));
    const sharp = createGrid(levels);
    sharp.values.fill(NaN);
    eachCell(frame, drawn, cellPx, (x, y, cell) => (sharp.values[cell] = this.coverAt(x, y)));
    this.cover = smoothed(sharp);
  }

  /** As `cover`, for the pixel that holds this place. It is NaN outside the frame too. */
  coverAt(x: number, y: number): number {
    const { width, height } = this.frame;
    if (!(x >= 0 && y >= 0 && x < width && y < height)) return NaN;
    if (!isInspected(this.drawn, (x / BLOCK_PX) | 0, (y / BLOCK_PX) | 0)) return NaN;
    const values = this.#reader.read(x | 0, y | 0);
    let sum = 0;
    for (let at = 0; at < this.#says.length; at++) {
      const { cue, table } = this.#says[at];
      sum += table[stepOf(values[cue], table.length)];
    }
    return Math.min(Math.max(sum, -1), 1);
  }

  /** The value of `cover` between its cells, and 0 where there is none. */
  roughCoverAt(x: number, y: number): number {
    const { columns, rows, cellPx, values } = this.cover;
    const across = x / cellPx - 0.5;
    const down = y / cellPx - 0.5;
    if (!(across >= 0 && down >= 0 && across < columns - 1 && down < rows - 1)) return 0;
    const at = indexAt(this.cover, across | 0, down | 0);
    const right = across - (across | 0);
    const above = values[at] + right * (values[at + 1] - values[at]);
    const below = values[at + columns] + right * (values[at + columns + 1] - values[at + columns]);
    return above + (down - (down | 0)) * (below - above) || 0;
  }

  /** The largest first. */
  blobs(of: 'material' | 'belt'): Blob[] {
    const { cover } = this;
    const grid = of === 'material' ? cover : { ...cover, values: cover.values.map((value) => -value) };
    return findRegions(grid, 0, 0, of === 'material' ? Math.floor(MAX_LINE_PX / cover.cellPx) : 0)
      .map((region) => {
        const cells = cellCount(region);
        let [x, y, level] = [0, 0, 0];
        for (const { y: row, first, last } of region.runs) {
          x += ((last - first + 1) * (first + last + 1)) / 2;
          for (let at = indexAt(cover, first, row); at <= indexAt(cover, last, row); at++)
            level += this.levels.values[at] / cells;
          y += (last - first + 1) * (row + 0.5);
        }
        const { cellPx } = cover;
        return {
          x: (cellPx * x) / cells,
          y: (cellPx * y) / cells,
          level,
          areaPx: cells * cellPx ** 2,
          bounds: measureShape(region.runs, cellPx),
          isCut: region.runs.some((run) => this.#isAtBorder(run)),
        };
      })
      .sort((a, b) => b.areaPx - a.areaPx);
  }

  #isAtBorder({ y, first, last }: Run): boolean {
    const { columns, rows, values } = this.cover;
    if (y === 0 || y === rows - 1 || first === 0 || last === columns - 1) return true;
    for (let row = y - 1; this.drawn && row <= y + 1; row++) {
      const start = indexAt(this.cover, first - 1, row);
      if (values.subarray(start, start + last - first + 3).includes(NaN)) return true;
    }
    return false;
  }

  /** The grey levels of some of the cells that are plainly one or the other. */
  levelsOf(of: 'material' | 'belt'): number[] {
    const sign = of === 'material' ? 1 : -1;
    const { values } = this.cover;
    const cells: number[] = [];
    for (let cell = 0; cell < values.length; cell++) if (sign * values[cell] > 0.5) cells.push(cell);
    return spread(cells, SAMPLED_CELLS).map((cell) => this.levels.values[cell]);
  }
}
