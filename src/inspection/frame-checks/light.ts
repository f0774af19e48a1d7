/* How strong the light is. Only something that is not material can tell, or a slow change of shade would be forgiven. */
import type { Box } from '../../imaging/frame.js';
import { valueAt, type Grid } from '../../imaging/grid.js';
import { BLOCK_PX } from '../extractor.js';
import type { Material } from '../roi/material.js';
import { mean, median, quantile } from '../statistics/summary.js';

/** Outside these grey levels, a sensor's offset or its clipping hides a change of the light. */
const [MIN_LEVEL, MAX_LEVEL] = [12, 245];
/** A background that differs by more than this ratio among the good frames, beyond what the material follows, tells nothing. */
const MAX_UNSTEADINESS = 1.15;

/** A patch then holds a whole block, wherever it lies. */
export const MIN_PATCH_PX = 2 * BLOCK_PX;

/** The blocks that lie wholly inside a box. */
function blocksWithin({ x, y, width, height }: Box): Box {
  const [left, top] = [Math.ceil(x / BLOCK_PX), Math.ceil(y / BLOCK_PX)];
  const [right, bottom] = [Math.floor((x + width) / BLOCK_PX), Math.floor((y + height) / BLOCK_PX)];
  return { x: left, y: top, width: right - left, height: bottom - top };
}

export function patchLevel(blocks: Grid, patch: Box): number {
  const { x, y, width, height } = blocksWithin(patch);
  return median(
    Array.from({ length: width * height }, (_, at) =>
      valueAt(blocks, x + (at % width), y + Math.floor(at / width)),
    ),
  );
}

/** Of the blocks between the frame's sides and the material's edge. NaN if there are none. */
export function backgroundLevel({ edges }: Material): number {
  const levels: number[] = [];
  for (const { side, entries, steps } of edges) {
    // The last block before the edge may hold some material.
    for (let line = 0; line < side.lines; line++)
      if (steps[line] - entries[line] > 1)
        levels.push(side.level(line, (entries[line] + steps[line] - 2) >> 1));
  }
  return levels.length > 0 ? median(levels) : NaN;
}

const showsLight = (level: number) => level >= MIN_LEVEL && level <= MAX_LEVEL;

/** The usual level of a background, if the light can be told from it. Each frame has its level and the material's. */
export function steadyLevel(frames: { referenceLevel: number; level: number }[]): number | undefined {
  const unsteadiness = (values: number[]) => quantile(values, 0.9) / quantile(values, 0.1);
  const references = frames.map(({ referenceLevel }) => referenceLevel);
  const least = Math.min(
    unsteadiness(references),
    unsteadiness(frames.map(({ referenceLevel, level }) => level / referenceLevel)),
  );
  const isAlwaysSeen = Number.isFinite(mean(references));
  return isAlwaysSeen && showsLight(median(references)) && least <= MAX_UNSTEADINESS
    ? median(references)
    : undefined;
}
