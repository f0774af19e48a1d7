import { z } from 'zod';
import { fromScore } from '../../layers/fusion.js';
import { channelSchema, fourierOperator, projectionSchema } from '../../plan.js';
import type { Detector } from '../detector.js';
import { fitSingleLayer, singleLayer } from '../single-layer.js';
import { fourierLearner, WINDOW_PX } from './fit.js';

const px = z.coerce.number().int().min(1);
const deviations = z.coerce.number<string>().min(1).max(1e6);
const step = px.refine((stepPx) => WINDOW_PX % stepPx === 0, `it must divide the window of ${WINDOW_PX}`);
const sigmas = z
  .string()
  .transform((text) => text.split(','))
  .pipe(z.tuple([deviations, deviations], 'expected high,low'))
  .refine(([high, low]) => low <= high, 'expected high,low, the second no larger than the first');

const options = z.strictObject({
  windowPx: px
    .pipe(z.literal(WINDOW_PX))
    .optional()
    .meta({ flag: '--window <px>', description: 'always 16' }),
  stepPx: step.default(4).meta({ flag: '--step <px>', description: 'distance between windows (default: 4)' }),
  density: z
    .enum(['gaussian', 'parzen'])
    .optional()
    .meta({ flag: '--density <kind>', description: 'gaussian (default) or parzen' }),
  sigmas: sigmas.optional().meta({
    flag: '--sigmas <high,low>',
    description: "the paper's two thresholds, in deviations",
    setsThreshold: true,
  }),
});

const channel = channelSchema.extend({ operator: fourierOperator, projection: projectionSchema });

/** The score counts deviations above the mean on good material. */
const scale = (mean: number, deviation: number) => ({
  knee: mean + deviation,
  kneeScore: 1,
  slope: 1 / deviation,
});

/** Conditional texture anisotropy: a crack makes the texture unlikely in one orientation and not in the others. */
export const anisotropy: Detector<typeof options> = {
  ...singleLayer,
  options,
  recipeShape: { channels: z.tuple([channel]) },
  minSidePx: () => 2 * WINDOW_PX,
  fit(task) {
    const { stepPx, density, sigmas } = task.options;
    const thresholds = sigmas && { high: sigmas[0], low: sigmas[1] };
    return fitSingleLayer(task, fourierLearner(stepPx, density === 'parzen'), scale, thresholds);
  },
  profile(score, { layers }) {
    const logRatio = fromScore(score, layers[0]);
    return { log_ratio: logRatio, cta: -Math.expm1(-logRatio) };
  },
};
