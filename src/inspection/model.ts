import { z } from 'zod';
import { partSchema } from './parts/model.js';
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

const sizeSchema = z.strictObject({ width: z.int(), height: z.int() });

const areaSchema = z.strictObject({
  /** The user's choice: base64 of one byte for each block, 1 to inspect it. */
  drawn: z.string().optional(),
  /** Parts that are alike have a shape. Other material may have an edge, which is followed. */
  part: partSchema.optional(),
  background: backgroundSchema.optional(),
  /** A patch that is no material, and shows the light. Without one, the belt or the background does. */
  patch: sizeSchema.extend({ x: z.int(), y: z.int() }).optional(),
  /** The grey level that this had in training. Without it, the light is not followed. */
  referenceLevel: z.number().optional(),
});

/** How the wide, soft changes are measured that normalising the light hides. Sizes are in cells of 16 pixels. */
const broadSchema = z.strictObject({
  /** The channel of co-occurrence measures, and the channel whose values add up to the density of specks. */
  textureChannel: z.int(),
  speckChannel: z.int(),
  shadeCells: z.int(),
  speckCells: z.int(),
  /** One speck counts for no more than this. */
  speckCap: z.number(),
  /** Added to a grey level, and to a texture's mean difference, so that their logarithms stay calm near 0. */
  levelFloor: z.number(),
  textureFloor: z.number(),
});

/** What to measure in a frame. */
const measurementSchema = planSchema.extend({
  rules: rulesSchema,
  area: areaSchema,
  /** How the hue of good material strays from its frame's mean. */
  hues: densitySchema.optional(),
  broad: broadSchema.optional(),
  /** How the mean hue of good frames varies. */
  casts: densitySchema.optional(),
});

/** One kind of evidence, with its scale. The score map is the highest of the layers at each place. */
const layerSchema = z.strictObject({
  /** A channel's number, or one of the grids that the scanner works out. */
  grid: z.union([z.int(), z.enum(['hue', 'outline', 'broad'])]),
  feature: z.int(),
  /** Divide by the frame's own roughness, which suits material whose grain varies from part to part. */
  relative: z.boolean().optional(),
  /** Its windows are so small that it shows a defect's true extent. */
  sharp: z.boolean().optional(),
  /**
   * For a layer that would blur the other layers' defects, as a path does, which every good frame has too. The map
   * shows it only if it is the frame's highest; with `ifFailing`, also if it fails the frame by itself.
   */
  show: z.enum(['ifHighest', 'ifFailing']).optional(),
  /** Weights below 1 for the zones along the sides and along the ends in which good material is busier. */
  zones: z.strictObject({ across: numbers, down: numbers }).optional(),
  /** From a value to a score: straight from 0 to the knee, and from there on at `slope`. */
  knee: z.number(),
  kneeScore: z.number(),
  slope: z.number(),
  /** In recipes of format 2: a value above this is a defect at any threshold. */
  limit: z.number().optional(),
});

/** The limits on a frame's statistics. */
const frameLimitsSchema = z.strictObject({
  medianLevel: z.number(),
  minLevel: z.number(),
  maxLevel: z.number(),
  /** The grey levels between which a part has the right shade, under the light of training. */
  shade: z.strictObject({ min: z.number(), max: z.number() }).optional(),
  /** The taught colours in CIELAB, and how far a frame's may lie from the nearest. */
  colours: z.tuple([z.number(), z.number(), z.number()]).array().min(1).optional(),
  maxDeltaE: z.number().optional(),
  /** parts/faults.ts describes these. */
  shape: z
    .strictObject({
      edgePx: z.number(),
      sizePx: z.number(),
      unseen: z.number(),
      blocked: z.number(),
      count: z.int(),
      shadeRatio: z.number(),
    })
    .optional(),
  maxClipped: z.number(),
  minCoverage: z.number(),
  signatures: numbers.array(),
  /** How far any entry of a signature may lie from that of the nearest good one. */
  tolerance: z.number(),
  /** For a recipe whose training images differed in size. */
  sizes: z.strictObject({ min: sizeSchema, max: sizeSchema }).optional(),
  /** How many rows of a single colour a frame may have, and at which grey levels. Any others never arrived. */
  flatRows: z.strictObject({ max: z.int(), levels: numbers }).optional(),
  /** Whether every good frame had colour, or none had and the frame's size does not tell its camera. */
  colour: z.enum(['needed', 'unexpected']).optional(),
});

/** The 10th, 50th and 90th percentiles. */
const percentiles = z.strictObject({ low: z.number(), middle: z.number(), high: z.number() });

/** What training saw, from which another threshold can be set without the images. */
const calibrationSchema = z.strictObject({
  /** Of the good frames, each by a model that had not seen it. */
  scores: numbers,
  /** How many independent frames those are worth. */
  independent: z.number(),
  /** The least scale that their tail is taken to have. */
  minScale: z.number().optional(),
  /** The fraction of them that a check of the frame as a whole stopped, by limits that had not seen them. */
  checkRate: z.number(),
  /** No target sets a higher threshold, since gross defects would then pass. */
  ceiling: z.number(),
});

/** All that a verdict depends on, as plain JSON data. Each detector narrows and extends it. */
export const modelSchema = measurementSchema.extend({
  method: z.string(),
  /** Null if the training images differed in size. */
  frameSize: sizeSchema.nullable(),
  layers: layerSchema.array().min(1),
  calibration: calibrationSchema.optional(),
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
  /** imaging/depth.ts describes these two. */
  fileBits: z.int().optional(),
  sampleBits: z.int().optional(),
  /** The camera's controls in teaching. */
  camera: z
    .strictObject({ source: z.enum(['v4l2', 'pipe']), controls: z.record(z.string(), z.number()) })
    .optional(),
});

export type Background = z.infer<typeof backgroundSchema>;
export type Broad = z.infer<typeof broadSchema>;
export type Calibration = z.infer<typeof calibrationSchema>;
export type Measurement = z.infer<typeof measurementSchema>;
export type Layer = z.infer<typeof layerSchema>;
export type Scale = Pick<Layer, 'knee' | 'kneeScore' | 'slope'>;
export type LayerSource = Omit<Layer, keyof Scale | 'zones' | 'limit'>;
export type FrameLimits = z.infer<typeof frameLimitsSchema>;
export type Model = z.infer<typeof modelSchema>;
