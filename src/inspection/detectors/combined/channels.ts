import type { Channel, FilterOperator } from '../../plan.js';
import { findCentres } from '../../statistics/centres.js';
import { fitGaussian, whiten } from '../../statistics/gaussian.js';
import { median, quantile } from '../../statistics/summary.js';
import type { ChannelLearner } from '../../layers/design.js';

export const CELL_PX = 8;
/** A band along the border belongs to a rim if it is this much rougher than the frame. */
const RIM_RATIO = 1.6;
const RIM_BAND_PX = 4;

function featureOf(all: Float32Array, dimensions: number, feature: number): Float32Array {
  const values = new Float32Array(all.length / dimensions);
  for (let i = 0; i < values.length; i++) values[i] = all[i * dimensions + feature];
  return values;
}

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
export function ridgeLearner(): ChannelLearner {
  const operator = { kind: 'ridges', orientations: 12, segments: 4, flankPx: 3, quantised: true } as const;
  const channel: Channel = { operator, level: 1, windowPx: CELL_PX / 2, stepPx: CELL_PX / 2 };
  return {
    channel,
    // A rim runs in one orientation, and would lower the weight of that one everywhere.
    insetPx: 24,
    fit({ all, dimensions }) {
      const usual = Array.from({ length: dimensions }, (_, feature) =>
        quantile(featureOf(all, dimensions, feature), 0.99),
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

/** Paths at half size, where a crack's depth stands out most from grain and noise. */
export function pathLearner(): ChannelLearner {
  const operator = {
    kind: 'paths',
    flankPx: 3,
    cap: 6,
    toll: 2.1,
    adaptation: 0.5,
    edgeWeight: 0.7,
  } as const;
  const channel: Channel = { operator, level: 1, windowPx: CELL_PX / 2, stepPx: CELL_PX / 2 };
  return {
    channel,
    fit({ all, dimensions }) {
      const [down, across] = [0, dimensions / 2].map((first) => {
        const [spreads, ...rims] = Array.from({ length: dimensions / 2 }, (_, i) =>
          featureOf(all, dimensions, first + i),
        );
        // A part's rim is a long line too, and would hide every crack that runs the same way.
        const rimBands = rims.findLastIndex((ratios) => quantile(ratios, 0.9) > RIM_RATIO) + 1;
        return { spread: median(spreads), insetPx: rimBands * RIM_BAND_PX };
      });
      const learnt = { spreads: [down.spread, across.spread], insetsPx: [down.insetPx, across.insetPx] };
      return { ...channel, operator: { ...operator, ...learnt } };
    },
  };
}
