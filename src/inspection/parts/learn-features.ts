import { cellCount, findRegions } from '../../imaging/connected.js';
import { lumaAt, type Frame } from '../../imaging/frame.js';
import { median, peak } from '../statistics/summary.js';
import { COUNTS_PER_LEVEL } from './features.js';
import type { Features } from './model.js';
import type { Pose } from './pose.js';
import { Raster } from './raster.js';
import { Symmetry, type Probe } from './symmetry.js';
import type { Template } from './template.js';
import { smoothed } from './view.js';

/** A feature has a place with this contrast, and reaches as far as it has the next. */
const MIN_CONTRAST = 0.15;
const FRINGE_CONTRAST = 0.06;
/** Its contrast must be this many times as far from 0 as the parts usually are from each other. */
const STEADINESS = 3;
/** A single part's marks are the places that have this fraction of its greatest contrast. */
const STRONG_FRACTION = 0.6;
const MIN_AREA_PX = 16;
/** A pattern that covers more of the part is its texture. */
const MAX_SHARE = 0.3;

/** Finds the marks that all parts have at the same place. */
export class FeatureEstimate {
  readonly #raster: Raster;
  readonly #depths: Float32Array;
  /** Each part's levels, relative to their median. They are NaN outside its surface. */
  readonly #pictures: Float32Array[] = [];

  /** By the marks of the first part, to which the others are turned. */
  #symmetry: Symmetry | undefined;

  constructor(
    private readonly template: Template,
    private readonly marginPx: number,
  ) {
    this.#raster = new Raster(template.bounds, 0);
    this.#depths = this.#raster.map((u, v) => template.depthAt(u, v));
  }

  add(frame: Frame, pose: Pose): void {
    const asFound = this.#levelsOf(frame, pose);
    const usual = median(asFound.filter(Number.isFinite));
    const turned = this.#symmetry?.turnToMarks(frame, pose, usual) ?? pose;
    const picture = (turned === pose ? asFound : this.#levelsOf(frame, turned)).map((level) => level / usual);
    this.#symmetry ??= new Symmetry(this.template, this.#strongestPlaces(picture));
    this.#pictures.push(picture);
  }

  #levelsOf({ width, height, channels, pixels }: Frame, pose: Pose): Float32Array {
    const levelAt = (x: number, y: number) =>
      x >= 0 && y >= 0 && x < width && y < height ? lumaAt(pixels, channels, (y | 0) * width + (x | 0)) : NaN;
    return this.#raster
      .sample(pose, levelAt)
      .map((level, at) => (this.#depths[at] >= this.marginPx ? level : NaN));
  }

  #strongestPlaces(picture: Float32Array): Probe[] {
    const { columns, rows } = this.#raster;
    const { values } = smoothed(smoothed({ columns, rows, features: 1, cellPx: 1, values: picture }));
    const floor = Math.max(
      MIN_CONTRAST,
      STRONG_FRACTION * peak(values.map((level) => Math.abs(level - 1) || 0)),
    );
    const [us, vs] = [this.#raster.map((u) => u), this.#raster.map((_, v) => v)];
    return [...values.keys()]
      .filter((at) => Math.abs(values[at] - 1) > floor)
      .map((at) => ({ u: us[at], v: vs[at], level: values[at] }));
  }

  result(): Features | undefined {
    const { left, top, stepPx, columns, rows } = this.#raster;
    const medians = new Float32Array(columns * rows);
    const seen = new Float32Array(this.#pictures.length);
    const middle = () => seen.sort()[seen.length >> 1];
    const contrasts = medians.map((_, at) => {
      this.#pictures.forEach((picture, index) => (seen[index] = picture[at]));
      const usual = (medians[at] = middle());
      const contrast = Math.abs(usual - 1);
      if (!(contrast > FRINGE_CONTRAST)) return 0;
      seen.forEach((level, index) => (seen[index] = Math.abs(level - usual)));
      // Along its edge, a feature is not steady. That belongs to it, but cannot be one by itself.
      return contrast > STEADINESS * middle() ? contrast : Math.min(contrast, MIN_CONTRAST);
    });
    const grid = { columns, rows, features: 1, cellPx: 1, values: contrasts };
    const floor = Math.fround(MIN_CONTRAST);
    const cores = findRegions(grid, floor, floor).filter(
      (region) => cellCount(region) * stepPx ** 2 >= MIN_AREA_PX,
    );
    const share =
      cores.reduce((sum, region) => sum + cellCount(region), 0) / medians.filter(Number.isFinite).length;
    if (cores.length === 0 || share > MAX_SHARE) return undefined;
    const levels = new Uint8Array(medians.length).fill(COUNTS_PER_LEVEL);
    for (const { y, first, last } of cores.flatMap(({ runs }) => runs)) {
      for (let row = Math.max(y - 1, 0); row <= Math.min(y + 1, rows - 1); row++) {
        for (
          let at = row * columns + Math.max(first - 1, 0);
          at <= row * columns + Math.min(last + 1, columns - 1);
          at++
        )
          if (contrasts[at] > 0) levels[at] = Math.min(Math.round(COUNTS_PER_LEVEL * medians[at]), 255);
      }
    }
    return { left, top, stepPx, columns, levels: Buffer.from(levels).toString('base64') };
  }
}
