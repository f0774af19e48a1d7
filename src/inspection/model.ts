import { z } from 'zod';
import { densitySchema, numbers, planSchema } from './plan.js';
import { RULES, type Rules } from './rules.js';

const rulesSchema = z.strictObject(
  Object.fromEntries(
    Object.entries(RULES).map(([name, value]) => [name, Array.isArray(value) ? numbers : z.number()]),
  ),
) as z.ZodType as z.ZodType<Rules>;

/** A conveyor or margin, as the good frames showed it. */
const backgroundSchema = z.strictObject({
  /** Grey levels. */
  level: z.number(),
  materialLevel: z.number(),
  /** Where it is in view: left, right, top, bottom. */
  sides: z.boolean().array(),
  /** The usual size of the material across and down, or 0 where it runs out of the frame. */
  spansPx: numbers,
});

/** What to measure in a frame. */
const measurementSchema = planSchema.extend({
  rules: rulesSchema,
  /** `drawn` is the user's choice: base64 of one byte for each block, 1 to inspect it. */
  area: z.strictObject({ drawn: z.string().optional(), background: backgroundSchema.optional() }),
  /** How the hue of good material strays from its frame's mean. */
  hues: densitySchema.optional(),
});

/** One kind of evidence, with its scale. The score map is the highest of the layers at each place. */
const layerSchema = z.strictObject({
  /** A channel's number, or one of the two grids that are worked out from the blocks. */
  grid: z.union([z.int(), z.enum(['hue', 'outline'])]),
  feature: z.int(),
  /** Divide by the frame's own roughness, which suits material whose grain varies from part to part. */
  relative: z.boolean().optional(),
  /** Its windows are so small that it shows a defect's true extent. */
  sharp: z.boolean().optional(),
  /** Weights below 1 for the zones along the sides and along the ends in which good material is busier. */
  zones: z.strictObject({ across: numbers, down: numbers }).optional(),
  /** From a value to a score: straight from 0 to the knee, and from there on at `slope`. */
  knee: z.number(),
  kneeScore: z.number(),
  slope: z.number(),
});

/** The limits on a frame's statistics. */
const frameLimitsSchema = z.strictObject({
  medianLevel: z.number(),
  minLevel: z.number(),
  maxLevel: z.number(),
  maxClipped: z.number(),
  minCoverage: z.number(),
  signatures: numbers.array(),
  /** How far any entry of a signature may lie from that of the nearest good one. */
  tolerance: z.number(),
});

/** The 10th, 50th and 90th percentiles. */
const percentiles = z.strictObject({ low: z.number(), middle: z.number(), high: z.number() });

/** All that a verdict depends on, as plain JSON data. Each detector narrows and extends it. */
export const modelSchema = measurementSchema.extend({
  method: z.string(),
  /** Null if the training images differed in size. */
  frameSize: z.strictObject({ width: z.int(), height: z.int() }).nullable(),
  layers: layerSchema.array().min(1),
  frameLimits: frameLimitsSchema,
  /** What the good frames measured, and their median score. Drift is judged against it. */
  baseline: z.strictObject({ brightness: percentiles, sharpness: percentiles, score: z.number() }),
  /** A defect has a cell above `threshold`, and reaches as far as the cells above `lowThreshold`. */
  threshold: z.number(),
  lowThreshold: z.number(),
  /** Pieces this near to each other are one defect. */
  gapPx: z.number(),
  /** A defect whose box is shorter than this on both sides is ignored. */
  minDefectPx: z.number(),
  mmPerPx: z.number().optional(),
  /** The least depth at which a 16-bit file is read, going by the files that taught it. */
  fileBits: z.int().optional(),
});

export type Background = z.infer<typeof backgroundSchema>;
export type Measurement = z.infer<typeof measurementSchema>;
export type Layer = z.infer<typeof layerSchema>;
export type Scale = Pick<Layer, 'knee' | 'kneeScore' | 'slope'>;
export type LayerSource = Omit<Layer, keyof Scale | 'zones'>;
export type FrameLimits = z.infer<typeof frameLimitsSchema>;
export type Model = z.infer<typeof modelSchema>;
