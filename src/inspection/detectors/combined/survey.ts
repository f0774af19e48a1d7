/* A first look at the material, which decides at what scale it is searched. */
import { valueAt } from '../../../imaging/grid.js';
import { meanRoughness } from '../../frame-checks/statistics.js';
import type { Measurement } from '../../model.js';
import type { Channel } from '../../plan.js';
import { ROUGHNESS } from '../../scanner.js';
import { median, spread } from '../../statistics/summary.js';
import type { TrainingSet } from '../../training/training-set.js';
import { CELL_PX } from './channels.js';

const SURVEYED_FRAMES = 12;
const MAX_LEVEL = 3;
/** A large frame is halved again if it keeps this side, and this fraction of its roughness. */
const ROOMY_SIDE_PX = 192;
const KEPT_ROUGHNESS = 0.8;
/** A frame has more pixels than detail if it has under this fraction of the roughness that it has at half size. */
const EMPTY_ROUGHNESS = 0.6;
/** Such a frame is searched at a quarter of its size, if that keeps this side. */
const MIN_SIDE_PX = 100;
/** Self-reference is too slow at a finer level. */
const MIN_REPEAT_LEVEL = 2;
/** Material that repeats itself less gives self-reference only noise. */
const MIN_REPEAT_CORRELATION = 0.35;
const CORRELATION = 2;

export interface Survey {
  /** How often the picture is halved for the network. */
  level: number;
  /** Self-reference, if the material repeats. */
  repeats?: Channel;
}

/** `roughnesses` has that of each level. */
function chooseLevel(roughnesses: number[], sidePx: number): number {
  let level = roughnesses[0] < EMPTY_ROUGHNESS * roughnesses[1] && sidePx >> 2 >= MIN_SIDE_PX ? 2 : 1;
  const isSpare = () =>
    sidePx >> (level + 1) >= ROOMY_SIDE_PX && roughnesses[level + 1] >= KEPT_ROUGHNESS * roughnesses[level];
  while (level < MAX_LEVEL && isSpare()) level++;
  return level;
}

export async function surveyMaterial(set: TrainingSet, base: Measurement): Promise<Survey> {
  const some = spread(set.all, SURVEYED_FRAMES);
  const levels = Array.from({ length: MAX_LEVEL + 1 }, (_, level) => level);
  const repeatsAt = (level: number): Channel => ({
    operator: { kind: 'repeats', radiusPx: 40 },
    level: Math.max(level, MIN_REPEAT_LEVEL),
    windowPx: 5,
    stepPx: CELL_PX >> Math.max(level, MIN_REPEAT_LEVEL),
  });
  const channels = levels.map((level) => ({ ...ROUGHNESS, level }));
  const repeated = levels.slice(MIN_REPEAT_LEVEL);
  const seen: { sidePx: number; roughnesses: number[]; correlations: number[] }[] = [];
  await set.scan(
    'Choosing the scale',
    { ...base, channels: [...channels, ...repeated.map(repeatsAt)] },
    some,
    (scan) => {
      const { left, top, right, bottom } = scan.extent;
      // A part is small however large its frame is.
      const [columns, rows] = scan.found
        ? [right + 1 - left, bottom + 1 - top]
        : [scan.blocks.columns, scan.blocks.rows];
      seen.push({
        sidePx: Math.min(columns, rows) * scan.blocks.cellPx,
        roughnesses: levels.map((level) => {
          const [across, down] = meanRoughness(scan.grid(level));
          return across + down;
        }),
        correlations: repeated.map((_, index) =>
          valueAt(scan.grid(levels.length + index), 0, 0, CORRELATION),
        ),
      });
    },
  );
  const roughnesses = levels.map((level) => median(seen.map((one) => one.roughnesses[level])));
  const level = chooseLevel(roughnesses, median(seen.map(({ sidePx }) => sidePx)));
  const repeats = repeatsAt(level);
  const correlation = median(seen.map((one) => one.correlations[repeated.indexOf(repeats.level)]));
  return { level, repeats: correlation >= MIN_REPEAT_CORRELATION ? repeats : undefined };
}
