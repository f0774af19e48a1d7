import type { Channel, FilterOperator, ValleyOperator } from '../../plan.js';
import { findCentres } from '../../statistics/centres.js';
import { fitGaussian, whiten } from '../../statistics/gaussian.js';
import { quantile } from '../../statistics/summary.js';
import type { ChannelLearner, Detector, LayerLearner } from '../detector.js';

const CELL_PX = 8;

/*
 * Every layer adds false alarms of its own, and so raises the threshold for all. Layers that are seldom the
 * first to see a defect, but are needed for some, carry a handicap.
 */
const ENERGIES = [
  { level: 0, windowPx: 8, centres: 0, handicap: 1.5 },
  { level: 1, windowPx: 4, centres: 0, handicap: 1 },
  { level: 2, windowPx: 4, centres: 64, handicap: 0 },
  { level: 2, windowPx: 6, centres: 64, handicap: 0 },
  { level: 3, windowPx: 4, centres: 32, handicap: 1.5 },
];
const VALLEYS = [
  { level: 0, orientations: 16, segments: 4, flankPx: 4, handicap: 0 },
  { level: 1, orientations: 8, segments: 4, flankPx: 3, handicap: 0 },
  { level: 2, orientations: 8, segments: 2, flankPx: 3, handicap: 1 },
];
const ABSOLUTE_HANDICAP = 1;
const BRIGHT_HANDICAP = 2.5;

/** The distance of a window's filter energies from the nearest look that good material has. */
function energyLearner(
  { level, windowPx, centres }: (typeof ENERGIES)[number],
  filters: FilterOperator,
): ChannelLearner {
  // The weakest symmetric filter gives its place to the local mean.
  const operator = {
    ...filters,
    symmetric: filters.symmetric.toSpliced(20, 5, ...Array<number>(5).fill(1 / 9)),
    bias: 1,
  };
  const channel: Channel = { operator, level, windowPx, stepPx: CELL_PX >> level, root: true };
  return {
    channel,
    fit({ all, dimensions, byClass, rough }) {
      const density = fitGaussian(all, dimensions);
      const count = rough ? 0 : Math.max(centres, byClass.length > 1 ? 8 * byClass.length : 0);
      if (count > 0) density.centres = findCentres(whiten(all, density), dimensions, Math.min(count, 256));
      return { ...channel, projection: { kind: 'distance', classes: [[density]] } };
    },
  };
}

/** Thin lines, each orientation measured against what good material shows in that orientation. */
function valleyLearner({ level, orientations, segments, flankPx }: (typeof VALLEYS)[number]): ChannelLearner {
  const operator: ValleyOperator = { kind: 'valleys', orientations, segments, flankPx };
  const stepPx = Math.max(CELL_PX >> level, 4);
  const channel: Channel = { operator, level, windowPx: stepPx, stepPx };
  return {
    channel,
    // A rim runs in one orientation, and would dull that one everywhere.
    insetPx: 24,
    fit({ all, dimensions }) {
      const usual = Array.from({ length: dimensions }, (_, feature) =>
        quantile(
          Float32Array.from({ length: all.length / dimensions }, (_, i) => all[i * dimensions + feature]),
          0.99,
        ),
      );
      // A pattern so regular that it has no valleys in some orientation must not make that one infinitely keen.
      const least = Math.max(...usual) / 20 + 1e-3;
      return {
        ...channel,
        operator: { ...operator, weights: Array.from(usual, (depth) => 1 / Math.max(depth, least)) },
      };
    },
  };
}

/** Against the frame's own grain a faint crack stands out, but damage all over raises that grain: so both. */
function valleyLayers({ level, handicap }: (typeof VALLEYS)[number], grid: number): LayerLearner[] {
  const dark = { grid, feature: 0, handicap, sharp: level === 0 };
  const bright = { ...dark, feature: 1, relative: true, handicap: handicap + BRIGHT_HANDICAP };
  return level > 1
    ? [dark, bright]
    : [{ ...dark, relative: true }, { ...dark, handicap: handicap + ABSOLUTE_HANDICAP }, bright];
}

/** The default: filter energies for spots and areas, and oriented lines for cracks, each at several scales. */
export const combined: Detector = {
  colour: true,
  // A faint crack shows in pieces.
  gapPx: 24,
  leastSidePx: () => 64,
  async design(_, eigenfiltersAt) {
    const filters = await eigenfiltersAt([0, 1, 2, 3]);
    const layers = [
      ...ENERGIES.map(({ level, windowPx, handicap }, grid) => ({
        grid,
        feature: 0,
        handicap,
        sharp: windowPx << level <= CELL_PX,
      })),
      ...VALLEYS.flatMap((valley, index) => valleyLayers(valley, ENERGIES.length + index)),
    ];
    return {
      channels: [
        ...ENERGIES.map((energy) => energyLearner(energy, filters[energy.level])),
        ...VALLEYS.map(valleyLearner),
      ],
      layers: layers.map((layer) => ({ ...layer, zoned: true })),
    };
  },
};
