import { z } from 'zod';
import { numbers } from '../plan.js';

/** The first three are of one pixel, and the others of the 5x5 pixels around it. */
export const CUES = ['level', 'red', 'green', 'meanLevel', 'across1', 'down1', 'across2', 'down2'] as const;

/** What tells the belt from a part. */
const beltSchema = z.strictObject({
  /** For each cue, its say in equal steps of its range: -1 for the belt, and 1 for material. The says are added. */
  says: z.partialRecord(z.enum(CUES), numbers),
  /** This quantile of a frame's grey levels lies on the belt, and had this level. That tells roughly how strong the light is. */
  rank: z.number(),
  level: z.number(),
  /** The says put the edge this far outside the true one. */
  biasPx: z.number(),
});

/** Marks that every part has at the same place. */
const featuresSchema = z.strictObject({
  left: z.number(),
  top: z.number(),
  stepPx: z.number(),
  columns: z.int(),
  /** Base64 of one byte for each step: the level there, in hundredths of the part's own. */
  levels: z.string(),
});

/** The shape that all good parts have, in pixels from their centroid. */
export const partSchema = z.strictObject({
  belt: beltSchema,
  /** Closed lines, as x and y in turn. A plate that fills the view has only holes. */
  outline: numbers.optional(),
  holes: numbers.array(),
  /** The points of those lines, counted through, at which a mark like the belt hides the edge. */
  unmeasured: z.int().array(),
  /** The part is first looked for in cells of this side. */
  cellPx: z.int(),
  /** Of the poses that a symmetric part fits equally well, the one nearest to this is taken. */
  usualAngleRad: z.number(),
  /** The edge is blurred, so the surface is searched from this depth on. */
  marginPx: z.number(),
  /** Anything on the belt with less than this fraction of a part's area is dirt. */
  dirtFraction: z.number(),
  features: featuresSchema.optional(),
});

export type Belt = z.infer<typeof beltSchema>;
export type Cue = (typeof CUES)[number];
export type Features = z.infer<typeof featuresSchema>;
export type PartModel = z.infer<typeof partSchema>;

export const goesByTexture = ({ says }: Belt) => says.across1 !== undefined;
