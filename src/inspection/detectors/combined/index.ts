import { z } from 'zod';
import { BROAD, BROAD_CELL_PX } from '../../broad.js';
import {
  blobOperator,
  channelSchema,
  filterOperator,
  pathOperator,
  ridgeOperator,
  statisticsOperator,
  type Channel,
} from '../../plan.js';
import type { ChannelLearner, Detector, LayerLearner } from '../detector.js';
import { CELL_PX, energyLearner, fixedLearner, pathLearner, ridgeLearner } from './fit.js';

/*
 * Every layer adds false alarms of its own, and so raises the threshold for all. Layers that are seldom the
 * first to see a defect, but are needed for some, have an offset.
 */
const ENERGIES = [
  { level: 0, windowPx: 8, centres: 0, offset: 1.5 },
  { level: 1, windowPx: 4, centres: 0, offset: 1 },
  { level: 2, windowPx: 4, centres: 64, offset: -1 },
  { level: 2, windowPx: 6, centres: 64, offset: -1 },
  { level: 3, windowPx: 4, centres: 32, offset: 1.5 },
];
const RIDGES = [
  { level: 0, orientations: 16, segments: 4, flankPx: 4 },
  { level: 1, orientations: 8, segments: 4, flankPx: 3 },
  { level: 2, orientations: 8, segments: 2, flankPx: 3 },
];
/** The first suits short, deep cracks. The second suits long, faint ones, and follows edges in place of bright lines. */
const PATHS = [
  { costs: { cap: 11, toll: 3.4, adaptation: 0.5, edgeWeight: 0 }, offsets: [0, 2.5] },
  { costs: { cap: 6, toll: 2.1, adaptation: 0.5, edgeWeight: 0.7 }, offsets: [-0.5, 1.5] },
];
const BLOBS: Channel = { operator: { kind: 'blobs', radiusPx: 5 }, level: 2, windowPx: 2, stepPx: 2 };
const TEXTURE: Channel = {
  operator: { kind: 'cooccurrence' },
  level: 1,
  windowPx: 24,
  stepPx: BROAD_CELL_PX / 2,
};
const ABSOLUTE_OFFSET = 1;
const COARSE_OFFSET = 2;
const BRIGHT_OFFSET = 2.5;
/** On even material, the least spreads keep a slight change of the light or the focus from being a defect. */
const BROAD_LAYERS: LayerLearner[] = [
  { grid: 'broad', feature: BROAD.dip, offset: 1, minSpread: 0.01, zoned: true },
  { grid: 'broad', feature: BROAD.darker, offset: 2, minSpread: 0.03, zoned: true },
  { grid: 'broad', feature: BROAD.brighter, offset: 3, minSpread: 0.03, zoned: true },
  { grid: 'broad', feature: BROAD.lostTexture, offset: 3, minSpread: 0.04 },
  { grid: 'broad', feature: BROAD.addedTexture, offset: 3, minSpread: 0.04 },
  { grid: 'broad', feature: BROAD.specks, offset: 2, show: 'ifHighest' },
];
/** It brings the usual score of a good frame to between 3 and 4. */
const SOFT_MAX_OFFSET = 2;

/** Relative to the frame's roughness, a faint crack stands out. The absolute layer is for damage all over. */
function ridgeLayers(level: number, grid: number): LayerLearner[] {
  const dark = { grid, feature: 0, sharp: level === 0, zoned: true };
  return [
    // At the coarsest level, harmless smudges are lines too.
    { ...dark, relative: true, offset: level > 1 ? COARSE_OFFSET : 0 },
    { ...dark, offset: ABSOLUTE_OFFSET },
    { ...dark, feature: 1, relative: true, offset: BRIGHT_OFFSET },
  ];
}

/** Each direction has a scale of its own, so that grain which runs one way does not hide a crack across it. */
function pathLayers(offsets: number[], grid: number): LayerLearner[] {
  return [0, 1, 2, 3].map((feature) => ({
    grid,
    feature,
    offset: offsets[feature % 2],
    minSpread: 4,
    sharp: true,
    show: 'ifFailing',
  }));
}

/** The default: filter energies and blobs for spots, lines and paths for cracks, and broad measures for areas. */
export const combined: Detector = {
  options: z.strictObject({}),
  recipeShape: {
    channels: channelSchema
      .extend({
        operator: z.union([filterOperator, ridgeOperator, pathOperator, blobOperator, statisticsOperator]),
      })
      .array(),
  },
  colour: true,
  // A faint crack shows in pieces.
  gapPx: 24,
  minSidePx: () => 64,
  async design(_, learnFilters) {
    const filters = await learnFilters([0, 1, 2, 3]);
    const channels: ChannelLearner[] = [];
    const add = (learner: ChannelLearner) => channels.push(learner) - 1;
    const layers: LayerLearner[] = [];
    for (const energy of ENERGIES) {
      const { level, windowPx, offset } = energy;
      const grid = add(energyLearner(energy, filters[level]));
      layers.push({ grid, feature: 0, offset, sharp: windowPx << level <= CELL_PX, zoned: true });
    }
    for (const ridge of RIDGES) layers.push(...ridgeLayers(ridge.level, add(ridgeLearner(ridge))));
    for (const { costs, offsets } of PATHS) layers.push(...pathLayers(offsets, add(pathLearner(costs))));
    const blobs = { grid: add(fixedLearner(BLOBS)), minSpread: 0.005, zoned: true };
    layers.push(
      { ...blobs, feature: 0, offset: -1 },
      { ...blobs, feature: 1, offset: BRIGHT_OFFSET },
      ...BROAD_LAYERS,
    );
    const broad = {
      textureChannel: add(fixedLearner(TEXTURE)),
      speckChannel: 0,
      shadeCells: 3,
      speckCells: 5,
      speckCap: 30,
      levelFloor: 4,
      textureFloor: 0.002,
    };
    return { channels, layers, broad, softMaxOffset: SOFT_MAX_OFFSET };
  },
};
