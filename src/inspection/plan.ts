/* What the addon is told: plain data, with no threshold in it. The addon checks the sizes and ranges. */
import { z } from 'zod';

export const numbers = z.number().array();

/** What a sensor does to each of its pixels. */
const sensorSchema = z.strictObject({
  width: z.int(),
  height: z.int(),
  /** Base64 of one little-endian 16-bit count a pixel, in 256ths of a grey level. Comes with `gain`. */
  dark: z.string().optional(),
  /** The same, in 4096ths. */
  gain: z.string().optional(),
  /** Rising indices, y * width + x. Each takes the value of its neighbours in the row. */
  deadPixels: numbers,
});

const correctionSchema = z.strictObject({
  sensor: sensorSchema.optional(),
  /** The light's usual strength, about 1, at a square of nodes that spans the frame. */
  shading: numbers.optional(),
  /** Each pixel is divided by the local mean, which is a Gaussian blur of this width. */
  lightSigmaPx: z.number(),
  /** The least divisor, as a fraction of the frame's mean, so that a dark patch's noise is not amplified. */
  lightFloor: z.number(),
  /** Also measure two hues for each block. */
  colour: z.boolean().optional(),
});

/** The squared responses of nine 3x3 filters. Each is given by its first taps in reading order. */
export const filterOperator = z.strictObject({
  kind: z.literal('filters'),
  /** Five filters of five taps; tap 8 - i equals tap i. */
  symmetric: numbers,
  /** Four filters of four taps; tap 8 - i is minus tap i, and the centre is 0. */
  antisymmetric: numbers,
  /** Added to the last symmetric response, whose square then tells dark from bright. */
  bias: z.number().optional(),
});

/** Power by sector in a 16x16 window. */
export const fourierOperator = z.strictObject({
  kind: z.literal('fourier'),
  /** For each coefficient, in 16 rows of 9 with the mean first, the feature that it adds to, or -1. */
  sectors: numbers,
});

/** Thin lines: each cell holds how far a line through it lies below, and above, both of its flanks. */
export const ridgeOperator = z.strictObject({
  kind: z.literal('ridges'),
  orientations: z.int(),
  /** The line's length, in segments of four pixels. */
  segments: z.int(),
  flankPx: z.int(),
  /** Dark and bright for each orientation. With them only the two highest come back; without, all. */
  weights: numbers.optional(),
  /** Sum in 16 bits: each pixel in 1024ths of the local light, and up to four times that light. */
  quantised: z.boolean().optional(),
});

/**
 * Long, winding lines. It gives four features: the best dark and the best bright path down the plane, then the
 * same across. The cells on a path hold its sum, and all others 0.
 */
export const pathOperator = z.strictObject({
  kind: z.literal('paths'),
  flankPx: z.int(),
  /** At each step of two pixels, a path gains its depth in half spreads, up to `cap`, and pays `toll`. */
  cap: z.number(),
  toll: z.number(),
  /** Above 0, paths along edges take the place of the bright ones, with this weight. */
  edgeWeight: z.number(),
  /**
   * The usual roughness beside paths down and across. Without it, the features are, for each direction, the
   * frame's own roughness, and how much rougher than the whole it is in five bands of four pixels from the border inwards.
   */
  spreads: numbers.optional(),
  /** With `spreads`: no path runs along the frame's border within this distance. */
  insetsPx: numbers.optional(),
  /** From 0 to 1: how far the spreads move towards the frame's own. */
  adaptation: z.number(),
});

/** Spots: each cell holds by what ratio a pixel in it is darker, and brighter, than all of a ring around it. */
export const blobOperator = z.strictObject({
  kind: z.literal('blobs'),
  radiusPx: z.int(),
  /** A cell gives 0, and not infinity, if it has a pixel of whose ring nothing is inspected. */
  needsRing: z.boolean().optional(),
});

/** One layer of a network. native/network/convolution.h gives the order of its weights. */
const convolutionSchema = z.strictObject({
  side: z.int(),
  stride: z.int(),
  dilation: z.int(),
  outputs: z.int(),
});

/** The first output of a chain of convolutions, each but the last followed by a rectifier. */
export const networkOperator = z.strictObject({
  kind: z.literal('network'),
  layers: convolutionSchema.array(),
  /** Base64 of little-endian 32-bit floats. */
  weights: z.string(),
  /** The usual size of the good material's contrast. The input counts in units between this and the frame's own. */
  grain: z.number(),
});

/**
 * Self-reference, at the eight shifts within `radiusPx` at which the frame repeats best. Its three features are a
 * window's least difference from those places, the same over what is usual in the frame, and the shifts' least correlation.
 */
export const repeatOperator = z.strictObject({ kind: z.literal('repeats'), radiusPx: z.int() });

/**
 * `contrast` is the plane itself. `moments` are mean, variance, skewness and kurtosis. `cooccurrence` is correlation, contrast, mean difference
 * and homogeneity, across and down. `roughness` gives, for each band of rows and each of eight lags, a sum of
 * absolute second differences and their number.
 */
export const statisticsOperator = z.strictObject({
  kind: z.enum(['contrast', 'moments', 'cooccurrence', 'roughness']),
});

export const densitySchema = z.strictObject({
  mean: numbers,
  /** The inverse of the covariance's Cholesky factor: its lower triangle, row by row. */
  whitening: numbers,
  /** Whitened points, one after another. The distance is then from the nearest, and not from the mean. */
  centres: numbers.optional(),
  /** In place of the nearest, -2 log of the sum of a unit Gaussian at each centre. */
  parzen: z.boolean().optional(),
  /** Added to the squared distance, it gives -2 log p up to a constant. */
  offset: z.number().optional(),
});

/** Reduces a window's features to one value. */
export const projectionSchema = z.strictObject({
  /** `logRatio` is log(max p / min p) over the densities of the likeliest class. */
  kind: z.enum(['squaredDistance', 'distance', 'logRatio']),
  /** For each class, a density for each run of features. A distance has one of each. */
  classes: densitySchema.array().array(),
});

/** A local operator at one scale, averaged over a sliding window. */
export const channelSchema = z.strictObject({
  operator: z.union([
    filterOperator,
    fourierOperator,
    ridgeOperator,
    pathOperator,
    blobOperator,
    networkOperator,
    repeatOperator,
    statisticsOperator,
  ]),
  /** How often the plane is halved first. Window and step count the pixels of the halved plane. */
  level: z.int(),
  windowPx: z.int(),
  stepPx: z.int(),
  /** Take the square root of each feature, which brings energies closer to a Gaussian. */
  root: z.boolean().optional(),
  projection: projectionSchema.optional(),
});

export const planSchema = z.strictObject({ correction: correctionSchema, channels: channelSchema.array() });

export type SensorCorrection = z.infer<typeof sensorSchema>;
export type FilterOperator = z.infer<typeof filterOperator>;
export type Convolution = z.infer<typeof convolutionSchema>;
export type NetworkOperator = z.infer<typeof networkOperator>;
export type Density = z.infer<typeof densitySchema>;
export type Projection = z.infer<typeof projectionSchema>;
export type Channel = z.infer<typeof channelSchema>;
export type Plan = z.infer<typeof planSchema>;
