/*
 * Whether the good frames show anything beside the material. A dark or bright region is no proof, since stripes, bands
 * and checks are material too. It must also be much plainer than the rest, or stay the same while the rest changes.
 */
import { lumaAt, whiteLevel, type Frame } from '../../imaging/frame.js';
import { isInspected, type Mask } from '../../imaging/grid.js';
import { BLOCK_PX } from '../extractor.js';
import { LEVEL_FLOOR } from '../parts/view.js';
import { mean, median, quantile, spread } from '../statistics/summary.js';

const LAGS_PX = [1, 2, 4];
const MAX_MEASURED_BLOCKS = 300;
/** A background is at least this much darker or brighter than the material. No dye or shade explains the next ratio well. */
const MIN_RATIO = 1.3;
const FAR_RATIO = 2.8;
/** A block shows only one of the two if its level lies within this fraction of the way to the other. */
const PURE_FRACTION = 0.2;
/** Textures are mean squared differences of grey levels. Up to this much that is alike at all lags is a sensor's noise. */
const MAX_NOISE = 18;
const SCATTER_OF_NOISE = 1.05;
const MIN_TEXTURE = 0.5;
/** A stripe has the texture of the rest, in proportion to its level, within this factor. */
const SAME_TEXTURE_FACTOR = 3;
/** A plainer region has under the first fraction of the other's texture, and a far plainer one under the second. */
const PLAINER = 1 / 2;
const FAR_PLAINER = 1 / 20;
const MAX_BLANK_TEXTURE = 2;
/** A region stays the same if it changes between frames by less than this fraction of its texture. */
const STILL_FRACTION = 0.25;
/** A region lies around the other if it has this share of the view's border. */
const AROUND_SHARE = 0.85;
const WANDERING_SHARE = 0.02;
const WHITE_LEVEL = 240;

interface Block {
  left: number;
  top: number;
  level: number;
  isAtBorder: boolean;
}

/** The dark or the bright blocks of the good frames. */
interface Region {
  level: number;
  /** All that is more than noise, and the part of that which differs between the lags. */
  texture: number;
  structure: number;
  isStill: boolean;
  borderShare: number;
  /** Its share of the view differs between frames. */
  wanders: boolean;
}

/** Every second pixel gives its level well enough. */
export function blocksOf(frame: Frame, drawn: Mask | null): Block[] {
  const { width, height, channels, pixels } = frame;
  const [columns, rows] = [Math.floor(width / BLOCK_PX), Math.floor(height / BLOCK_PX)];
  const isIn = (x: number, y: number) =>
    x >= 0 && y >= 0 && x < columns && y < rows && isInspected(drawn, x, y);
  const blocks: Block[] = [];
  for (let y = 0; y < rows; y++) {
    for (let x = 0; x < columns; x++) {
      if (!isIn(x, y)) continue;
      let sum = 0;
      for (let row = 0; row < BLOCK_PX; row++) {
        for (let column = row % 2; column < BLOCK_PX; column += 2)
          sum += lumaAt(pixels, channels, (y * BLOCK_PX + row) * width + x * BLOCK_PX + column);
      }
      const isAtBorder = !(isIn(x - 1, y) && isIn(x + 1, y) && isIn(x, y - 1) && isIn(x, y + 1));
      const level = (sum * 255) / whiteLevel(frame) / (BLOCK_PX ** 2 / 2);
      blocks.push({ left: x * BLOCK_PX, top: y * BLOCK_PX, level, isAtBorder });
    }
  }
  return blocks;
}

/** The mean squared difference between half a block and the pixels this far on in `other`. */
function difference(frame: Frame, other: Frame, { left, top }: Block, across: number, down: number): number {
  const { width } = frame;
  const [scale, otherScale] = [255 / whiteLevel(frame), 255 / whiteLevel(other)];
  let sum = 0;
  for (let line = 0; line < BLOCK_PX; line++) {
    for (let step = 0; step < BLOCK_PX / 2; step++) {
      const at = down > 0 ? (top + step) * width + left + line : (top + line) * width + left + step;
      const next = lumaAt(other.pixels, other.channels, at + down * width + across);
      sum += (scale * lumaAt(frame.pixels, frame.channels, at) - otherScale * next) ** 2;
    }
  }
  return sum / (BLOCK_PX ** 2 / 2);
}

const logOf = (level: number) => Math.log(level + LEVEL_FLOOR);

/** The medians of the dark and the bright levels, as Otsu's method parts their logarithms. */
export function splitLevels(levels: number[]): [dark: number, bright: number] {
  const sorted = Float64Array.from(levels).sort();
  const total = sorted.reduce((sum, level) => sum + logOf(level), 0);
  let [sum, best, split] = [0, -1, 1];
  for (let count = 1; count < sorted.length; count++) {
    sum += logOf(sorted[count - 1]);
    const rest = sorted.length - count;
    const variance = count * rest * (sum / count - (total - sum) / rest) ** 2;
    if (variance > best) [best, split] = [variance, count];
  }
  return [sorted[split >> 1], sorted[(split + sorted.length) >> 1]];
}

export const areDistinct = (one: number, other: number) =>
  Math.abs(logOf(one) - logOf(other)) > Math.log(MIN_RATIO);

/** Whether this is a level of the first region, and of none between the two. */
export const isPure = (level: number, own: number, other: number) =>
  (level - own) / (other - own) < PURE_FRACTION;

function isBackground(region: Region, rest: Region): boolean {
  if (region.isStill && !rest.isStill) return true;
  const gain = (region.level + LEVEL_FLOOR) / (rest.level + LEVEL_FLOOR);
  const relative = Math.abs(Math.log(region.texture / gain ** 2 / rest.texture));
  if (region.texture > MIN_TEXTURE && relative < Math.log(SAME_TEXTURE_FACTOR)) return false;
  const isPlainer =
    region.texture < PLAINER * rest.texture || region.structure < PLAINER ** 2 * rest.structure;
  if (region.borderShare >= AROUND_SHARE) return isPlainer;
  const isFarPlainer = region.texture < FAR_PLAINER * rest.texture;
  // What lies inside a rough belt is a smooth part, unless it is quite blank.
  if (rest.borderShare >= AROUND_SHARE) return isFarPlainer && region.texture < MAX_BLANK_TEXTURE;
  if (Math.max(gain, 1 / gain) > FAR_RATIO) return isPlainer;
  // A smooth band that is woven in stays where it is, and is not white.
  return isFarPlainer && (region.wanders || region.level > WHITE_LEVEL);
}

/** Measures the dark and the bright region of one frame after another. */
export class SceneEstimate {
  readonly #measures = [0, 1].map(() => ({
    byLag: [] as number[][],
    changes: [] as number[],
    borders: [] as number[],
    shares: [] as number[],
  }));
  #last: { frame: Frame; sides: Map<number, number> } | undefined;

  /** `levels` are those of `splitLevels`. */
  constructor(private readonly levels: [number, number]) {}

  add(frame: Frame, blocks: Block[]): void {
    const { levels } = this;
    const last = this.#last?.frame.width === frame.width ? this.#last : undefined;
    const keyOf = ({ left, top }: Block) => top * frame.width + left;
    const sides = new Map<number, number>();
    const border = blocks.filter(({ isAtBorder }) => isAtBorder);
    this.#measures.forEach(({ byLag, changes, borders, shares }, side) => {
      const [own, other] = [levels[side], levels[1 - side]];
      borders.push(mean(border.map(({ level }) => Number((level - own) / (other - own) < 0.5))));
      const pure = blocks.filter(({ level }) => isPure(level, own, other));
      shares.push(
        mean(blocks.map(({ level }) => Math.min(Math.max(1 - (2 * (level - own)) / (other - own), 0), 1))),
      );
      for (const block of pure) sides.set(keyOf(block), side);
      for (const block of spread(pure, MAX_MEASURED_BLOCKS)) {
        byLag.push(
          LAGS_PX.flatMap((px) => [
            difference(frame, frame, block, px, 0),
            difference(frame, frame, block, 0, px),
          ]),
        );
        if (last?.sides.get(keyOf(block)) === side) changes.push(difference(frame, last.frame, block, 0, 0));
      }
    });
    this.#last = { frame, sides };
  }

  /** The levels of the background and of the material, if there is a background. `isDoubtful` says that there may be one. */
  result(): { found?: { level: number; materialLevel: number }; isDoubtful: boolean } {
    const regions = this.#measures.map(({ byLag, changes, borders, shares }, side): Region => {
      const usual = Array.from({ length: 2 * LAGS_PX.length }, (_, lag) =>
        median(byLag.map((own) => own[lag])),
      );
      const [most, noise] = [Math.max(...usual), SCATTER_OF_NOISE * Math.min(...usual)];
      const texture = Math.max(most - Math.min(noise, MAX_NOISE), 0);
      return {
        level: this.levels[side],
        texture,
        structure: Math.max(most - noise, 0),
        isStill: texture > MAX_BLANK_TEXTURE && median(changes) < STILL_FRACTION * most,
        borderShare: median(borders),
        wanders: quantile(shares, 0.9) - quantile(shares, 0.1) > WANDERING_SHARE,
      };
    });
    const chosen = [regions, regions.toReversed()].filter(([region, rest]) => isBackground(region, rest));
    if (chosen.length !== 1)
      return {
        isDoubtful: regions.some(
          ({ borderShare, texture }, side) =>
            borderShare >= AROUND_SHARE || texture < FAR_PLAINER * regions[1 - side].texture,
        ),
      };
    const [[region, rest]] = chosen;
    return { found: { level: region.level, materialLevel: rest.level }, isDoubtful: false };
  }
}
