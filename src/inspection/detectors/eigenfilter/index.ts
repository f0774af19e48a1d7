import { z } from 'zod';
import {
  channelSchema,
  filterOperator,
  projectionSchema,
  statisticsOperator,
  type Channel,
} from '../../plan.js';
import type { Examples } from '../../layers/design.js';
import { fitGaussian } from '../../statistics/gaussian.js';
import { learnEigenfilters } from '../../training/eigenfilters.js';
import type { Detector } from '../detector.js';
import { fitSingleLayer, singleLayer } from '../single-layer.js';
import { LAWS_FILTERS } from './laws.js';

/** How many features each set has: the chi-square distribution's degrees of freedom. */
const FEATURE_COUNTS = { eigenfilters: 9, laws: 9, cooccurrence: 8, moments: 4 };
const px = z.coerce.number().int().min(1).max(512);

const options = z.strictObject({
  features: z
    .enum(['eigenfilters', 'laws', 'cooccurrence', 'moments'])
    .default('eigenfilters')
    .meta({ flag: '--features <set>', description: 'eigenfilters (default), laws, cooccurrence or moments' }),
  windowPx: px
    .min(2)
    .default(32)
    .meta({ flag: '--window <px>', description: 'side of a window (default: 32)' }),
  stepPx: px.optional().meta({ flag: '--step <px>', description: 'distance between windows (default: 4)' }),
  windowTail: z.coerce.number().min(1e-300).max(0.5).optional().meta({
    flag: '--window-tail <p>',
    description: "the paper's chi-square tail for each window",
    setsThreshold: true,
  }),
});

const operator = z.union([filterOperator, statisticsOperator]);

/** Unser and Ade: local features over a sliding window, one Gaussian, the squared Mahalanobis distance. */
export const eigenfilter: Detector<typeof options> = {
  ...singleLayer,
  options,
  recipeShape: { channels: z.tuple([channelSchema.extend({ operator, projection: projectionSchema })]) },
  minSidePx: ({ windowPx }) => windowPx + 2,
  async fit(task) {
    const { features, windowPx, stepPx = Math.min(4, windowPx), windowTail } = task.options;
    if (stepPx > windowPx)
      throw new Error(`A step of ${stepPx} would leave gaps between windows of ${windowPx}.`);
    const channel: Channel = { operator: LAWS_FILTERS, level: 0, windowPx, stepPx };
    if (features === 'eigenfilters') [channel.operator] = await learnEigenfilters(task.set, task.base, [0]);
    else if (features !== 'laws') channel.operator = { kind: features };
    const fit = ({ all, dimensions }: Examples): Channel => ({
      ...channel,
      projection: { kind: 'squaredDistance', classes: [[fitGaussian(all, dimensions)]] },
    });
    // Loaded here, so that reading a recipe does not load jstat.
    const { chiSquareThreshold } = await import('./chi-square.js');
    const threshold = windowTail && chiSquareThreshold(windowTail, FEATURE_COUNTS[features]);
    const thresholds = threshold ? { high: threshold, low: threshold } : undefined;
    return fitSingleLayer(task, { channel, fit }, () => ({ knee: 1, kneeScore: 1, slope: 1 }), thresholds);
  },
};
