import { z } from 'zod';
import { channelSchema, filterOperator, ridgeOperator } from '../../plan.js';
import type { Detector, LayerLearner } from '../detector.js';
import { CELL_PX, energyLearner, ridgeLearner } from './fit.js';

/*
 * Every layer adds false alarms of its own, and so raises the threshold for all. Layers that are seldom the
 * first to see a defect, but are needed for some, have an offset.
 */
const ENERGIES = [
  { level: 0, windowPx: 8, centres: 0, offset: 1.5 },
  { level: 1, windowPx: 4, centres: 0, offset: 1 },
  { level: 2, windowPx: 4, centres: 64, offset: 0 },
  { level: 2, windowPx: 6, centres: 64, offset: 0 },
  { level: 3, windowPx: 4, centres: 32, offset: 1.5 },
];
const RIDGES = [
  { level: 0, orientations: 16, segments: 4, flankPx: 4, offset: 0 },
  { level: 1, orientations: 8, segments: 4, flankPx: 3, offset: 0 },
  { level: 2, orientations: 8, segments: 2, flankPx: 3, offset: 1 },
];
const ABSOLUTE_OFFSET = 1;
const BRIGHT_OFFSET = 2.5;

/** Relative to the frame's roughness, a faint crack stands out. The absolute layer is for damage all over. */
function ridgeLayers({ level, offset }: (typeof RIDGES)[number], grid: number): LayerLearner[] {
  const dark = { grid, feature: 0, offset, sharp: level === 0 };
  const bright = { ...dark, feature: 1, relative: true, offset: offset + BRIGHT_OFFSET };
  return level > 1
    ? [dark, bright]
    : [{ ...dark, relative: true }, { ...dark, offset: offset + ABSOLUTE_OFFSET }, bright];
}

/** The default: filter energies for spots and areas, and oriented lines for cracks, each at several scales. */
export const combined: Detector = {
  options: z.strictObject({}),
  recipeShape: {
    channels: channelSchema.extend({ operator: z.union([filterOperator, ridgeOperator]) }).array(),
  },
  colour: true,
  // A faint crack shows in pieces.
  gapPx: 24,
  minSidePx: () => 64,
  async design(_, learnFilters) {
    const filters = await learnFilters([0, 1, 2, 3]);
    const layers = [
      ...ENERGIES.map(({ level, windowPx, offset }, grid) => ({
        grid,
        feature: 0,
        offset,
        sharp: windowPx << level <= CELL_PX,
      })),
      ...RIDGES.flatMap((ridge, index) => ridgeLayers(ridge, ENERGIES.length + index)),
    ];
    return {
      channels: [
        ...ENERGIES.map((energy) => energyLearner(energy, filters[energy.level])),
        ...RIDGES.map(ridgeLearner),
      ],
      layers: layers.map((layer) => ({ ...layer, zoned: true })),
    };
  },
};
