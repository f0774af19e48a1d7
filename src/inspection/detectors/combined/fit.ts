import type { Channel, FilterOperator } from '../../plan.js';
import { findCentres } from '../../statistics/centres.js';
import { fitGaussian, whiten } from '../../statistics/gaussian.js';
import { quantile } from '../../statistics/summary.js';
import type { ChannelLearner } from '../detector.js';

export const CELL_PX = 8;

/** The distance of a window's filter energies from the nearest cluster centre of good material. */
export function energyLearner(
  { level, windowPx, centres }: Record<'level' | 'windowPx' | 'centres', number>,
  filters: FilterOperator,
): ChannelLearner {
  // The weakest symmetric filter is replaced by the local mean.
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
export function ridgeLearner({
  level,
  orientations,
  segments,
  flankPx,
}: Record<'level' | 'orientations' | 'segments' | 'flankPx', number>): ChannelLearner {
  const operator = { kind: 'ridges', orientations, segments, flankPx } as const;
  const stepPx = Math.max(CELL_PX >> level, 4);
  const channel: Channel = { operator, level, windowPx: stepPx, stepPx };
  return {
    channel,
    // A rim runs in one orientation, and would lower the weight of that one everywhere.
    insetPx: 24,
    fit({ all, dimensions }) {
      const usual = Array.from({ length: dimensions }, (_, feature) =>
        quantile(
          Float32Array.from({ length: all.length / dimensions }, (_, i) => all[i * dimensions + feature]),
          0.99,
        ),
      );
      // A very regular pattern may have no ridges in some orientation, whose weight must stay finite.
      const floor = Math.max(...usual) / 20 + 1e-3;
      return {
        ...channel,
        operator: { ...operator, weights: Array.from(usual, (depth) => 1 / Math.max(depth, floor)) },
      };
    },
  };
}
