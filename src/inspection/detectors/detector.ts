import type { z } from 'zod';
import type { Broad, LayerSource, Model, Scale } from '../model.js';
import type { Channel, FilterOperator } from '../plan.js';

/** Good material's features for one channel: vectors one after another. */
export interface Examples {
  dimensions: number;
  all: Float32Array;
  byClass: Float32Array[];
  /** A first fit that only looks for defective training frames, and so must not learn their details. */
  rough: boolean;
}

export interface ChannelLearner {
  /** Gives the features to learn from. */
  channel: Channel;
  /** Learn only from cells this far inside the material, where it is wide enough. */
  insetPx?: number;
  /** The same channel, giving evidence of defects. */
  fit(examples: Examples): Channel;
}

export interface LayerLearner extends LayerSource {
  /** Fixes the scale from the mean and deviation of good cells. Without it, the good frames' peaks do. */
  scale?(mean: number, deviation: number): Scale;
  /** Lowers its scores by this many spreads: for a layer that is seldom the first to see a defect. */
  offset?: number;
  /** In the layer's own unit. */
  minSpread?: number;
  zoned?: boolean;
}

export interface Design {
  /** The fitting: what is measured, and how good material is modelled. */
  channels: ChannelLearner[];
  /** The scoring: how the fitted channels become a score map. */
  layers: LayerLearner[];
  broad?: Broad;
  /** As in the model. */
  softMaxOffset?: number;
  /** Set if the options give the thresholds, in place of a false-reject rate. */
  thresholds?: { high: number; low: number };
}

/** How the CLI and the console offer an option. It is the `meta` of the option's schema, which parses text. */
export interface OptionMeta {
  flag: string;
  description: string;
  setsThreshold?: true;
}

/** A method of detection. Each is a folder here, and a line in table.ts. */
export interface Detector<Options extends z.ZodObject = z.ZodObject> {
  options: Options;
  /** Its part of the recipe's schema, which takes the place of the general one. */
  recipeShape: z.ZodRawShape;
  /** Whether it looks at colour, where the frames have it. */
  colour: boolean;
  /** Pieces this near to each other are one defect. */
  gapPx: number;
  /** The shortest side that a frame needs. */
  minSidePx(options: z.output<Options>): number;
  /** `learnFilters` reads all the frames, and gives the eigenfilters of each level. */
  design(
    options: z.output<Options>,
    learnFilters: (levels: number[]) => Promise<FilterOperator[]>,
  ): Promise<Design> | Design;
  /** Further columns for `flawline profile`, by name. */
  profile?(score: number, model: Model): Record<string, number>;
}
