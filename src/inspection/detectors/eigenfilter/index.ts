import type { Channel, FilterOperator, Operator } from '../../plan.js';
import { fitGaussian } from '../../statistics/gaussian.js';
import type { Detector } from '../detector.js';

/** How many features each set has: the chi-square distribution's degrees of freedom. */
export const FEATURE_SETS = { eigenfilters: 9, laws: 9, cooccurrence: 8, moments: 4 };
export type FeatureSet = keyof typeof FEATURE_SETS;

/** Laws' 3x3 masks: the outer products of level, edge and spot. */
function lawsFilters(): FilterOperator {
  const [level, edge, spot] = [
    [1, 2, 1],
    [-1, 0, 1],
    [-1, 2, -1],
  ];
  const taps = (count: number, pairs: number[][][]) =>
    pairs.flatMap(([down, across]) => down.flatMap((a) => across.map((b) => (a * b) / 8)).slice(0, count));
  return {
    kind: 'filters',
    symmetric: taps(5, [
      [level, level],
      [level, spot],
      [spot, level],
      [edge, edge],
      [spot, spot],
    ]),
    antisymmetric: taps(4, [
      [level, edge],
      [edge, level],
      [spot, edge],
      [edge, spot],
    ]),
  };
}

/** Unser and Ade: local features over a sliding window, one Gaussian, the squared Mahalanobis distance. */
export const eigenfilter: Detector = {
  colour: false,
  gapPx: 0,
  leastSidePx: ({ windowPx = 32 }) => windowPx + 2,
  async design({ features = 'eigenfilters', windowPx = 32, stepPx = Math.min(4, windowPx) }, eigenfiltersAt) {
    if (stepPx > windowPx)
      throw new Error(`A step of ${stepPx} would leave gaps between windows of ${windowPx}.`);
    let operator: Operator;
    if (features === 'eigenfilters') [operator] = await eigenfiltersAt([0]);
    else operator = features === 'laws' ? lawsFilters() : { kind: features };
    const channel: Channel = { operator, level: 0, windowPx, stepPx };
    return {
      channels: [
        {
          channel,
          fit: ({ all, dimensions }) => ({
            ...channel,
            projection: { kind: 'squaredDistance', classes: [[fitGaussian(all, dimensions)]] },
          }),
        },
      ],
      layers: [{ grid: 0, feature: 0, scale: () => ({ knee: 1, kneeScore: 1, slope: 1 }) }],
    };
  },
};
