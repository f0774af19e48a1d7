/* The score map says where a defect is, to a few cells. Its outline is where the grey level is half way to the defect's. */
import { whiteLevel, type Box, type Frame } from '../../imaging/frame.js';
import { createGrid, indexAt, valueAtPx, type ScoreMap } from '../../imaging/grid.js';
import type { Rules } from '../rules.js';
import { median } from '../statistics/summary.js';
import { cellCount, findRegions } from '../../imaging/connected.js';
import { Patch } from './patch.js';
import { measureShape, type Shape } from './shape.js';

export function searchBox(
  { left, top, right, bottom }: Shape,
  { width, height }: Frame,
  marginPx: number,
): Box {
  const x = Math.max(left - marginPx, 0);
  const y = Math.max(top - marginPx, 0);
  return {
    x,
    y,
    width: Math.min(right + marginPx, width) - x,
    height: Math.min(bottom + marginPx, height) - y,
  };
}

function forEachPixel(
  { runs, cellPx }: Shape,
  box: Box,
  step: number,
  visit: (x: number, y: number) => void,
): void {
  for (const { y: row, first, last } of runs) {
    const right = Math.min((last + 1) * cellPx, box.x + box.width);
    const bottom = Math.min((row + 1) * cellPx, box.y + box.height);
    for (let y = row * cellPx; y < bottom; y += step)
      for (let x = first * cellPx; x < right; x += step) visit(x, y);
  }
}

/** Looks at the pixels in `box` for the defect whose core is `cells`. */
export class PixelOutline {
  readonly #patch: Patch;
  readonly #greyLevel: number;

  constructor(
    frame: Frame,
    private readonly map: ScoreMap,
    private readonly cells: Shape,
    box: Box,
  ) {
    this.#patch = new Patch(frame, box);
    this.#greyLevel = whiteLevel(frame) / 255;
  }

  /** Null if the defect's grey level is too near the material's, as where only the texture is wrong. */
  trace(rules: Rules): Shape | null {
    const views = rules.outlineSmoothingPx.map((radiusPx) => this.#view(radiusPx));
    const best = views.reduce((a, b) => (b.deviations > a.deviations ? b : a));
    if (!(best.deviations >= rules.outlineDeviations)) return null;
    const { box } = this.#patch;
    const depthAt = (x: number, y: number, { radiusPx, level }: typeof best) =>
      best.sign * (this.#patch.mean(x, y, radiusPx) - level);
    const heart: number[] = [];
    const heartDepths: number[] = [];
    forEachPixel(this.cells, box, 1, (x, y) => {
      if (depthAt(x, y, best) < rules.heartFraction * best.depth) return;
      heart.push((y - box.y) * box.width + x - box.x);
      heartDepths.push(depthAt(x, y, views[0]));
    });
    // Smoothing makes a small or thin defect shallower.
    const plateau = median(heartDepths);
    const plateauIn = ({ sign, depth }: typeof best) => (sign === best.sign ? Math.min(plateau, depth) : 0);
    const view =
      views.find((one) => one === best || plateauIn(one) >= rules.clearDeviations * one.deviation) ?? best;
    const low = Math.max(plateauIn(view) / 2, rules.noiseDeviations * view.deviation);

    // 1 within the outline's level, and 2 where that is in the heart too.
    const depths = createGrid({ columns: box.width, rows: box.height, cellPx: 1 });
    const means = new Float64Array(box.width);
    const [sign, level] = [best.sign, view.level];
    for (let y = 0; y < box.height; y++) {
      this.#patch.meansOfRow(box.y + y, view.radiusPx, means);
      for (let x = 0, at = indexAt(depths, 0, y); x < box.width; x++, at++)
        if (sign * (means[x] - level) > low && this.#isInspected(box.x + x, box.y + y)) depths.values[at] = 1;
    }
    for (const at of heart) depths.values[at] *= 2;
    const pieces = findRegions(depths, 0, 1);
    const largest = pieces.reduce((area, piece) => Math.max(area, cellCount(piece)), 0);
    const runs = pieces
      .filter((piece) => cellCount(piece) >= rules.pieceFraction * largest)
      .flatMap((piece) => piece.runs)
      .map(({ y, first, last }) => ({ y: box.y + y, first: box.x + first, last: box.x + last }))
      .sort((a, b) => a.y - b.y);
    return runs.length > 0 ? measureShape(runs, 1) : null;
  }

  /** The median grey level of a shape in the patch, against that of the material around it. */
  contrast(shape: Shape): number {
    const levels: number[] = [];
    forEachPixel(shape, this.#patch.box, shape.cellPx > 1 ? 2 : 1, (x, y) =>
      levels.push(this.#patch.mean(x, y, 0)),
    );
    const { level } = this.#patch.surroundings(1, this.#isInspected);
    return (median(levels) - level) / Math.max(level, this.#greyLevel);
  }

  readonly #isInspected = (x: number, y: number) => valueAtPx(this.map, x, y) > -Infinity;

  /** The strongest departure from the material within the cells, after smoothing. */
  #view(radiusPx: number) {
    const around = this.#patch.surroundings(radiusPx, this.#isInspected);
    const deviation = Math.max(around.deviation, this.#greyLevel / 2);
    let extreme = 0;
    forEachPixel(this.cells, this.#patch.box, Math.max(radiusPx >> 1, 1), (x, y) => {
      const difference = this.#patch.mean(x, y, radiusPx) - around.level;
      if (Math.abs(difference) > Math.abs(extreme)) extreme = difference;
    });
    const depth = Math.abs(extreme);
    return {
      radiusPx,
      level: around.level,
      deviation,
      sign: Math.sign(extreme),
      depth,
      deviations: depth / deviation,
    };
  }
}
