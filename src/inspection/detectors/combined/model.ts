import { z } from 'zod';
import type { Model } from '../../model.js';
import { memorySchema } from '../../network/memory.js';
import {
  blobOperator,
  channelSchema,
  filterOperator,
  networkOperator,
  numbers,
  pathOperator,
  repeatOperator,
  ridgeOperator,
  statisticsOperator,
} from '../../plan.js';

const operator = z.union([
  filterOperator,
  ridgeOperator,
  pathOperator,
  blobOperator,
  networkOperator,
  repeatOperator,
  statisticsOperator,
]);

const ownSchema = z.object({
  /** A frame's score is the soft maximum of its layers' scores, less this. In format 1, it is the highest. */
  softMaxOffset: z.number().optional(),
  /** In format 2, a second score: `base` plus the weighted layers' scores, each up to `cap`. The higher counts. */
  knownDefects: z.strictObject({ weights: numbers, cap: z.number(), base: z.number() }).optional(),
  /** From format 3 on, what the network needs to learn more. */
  memory: memorySchema.optional(),
});

export const recipeShape = { ...ownSchema.shape, channels: channelSchema.extend({ operator }).array() };

export type Pooling = Pick<CombinedModel, 'softMaxOffset' | 'knownDefects'>;
export type CombinedModel = Model & z.infer<typeof ownSchema>;
