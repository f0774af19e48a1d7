import type { Broad, LayerSource, Scale } from '../model.js';
import type { Channel } from '../plan.js';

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
  /** The same channel, giving evidence of defects. A channel without this has nothing to learn. */
  fit?(examples: Examples): Channel;
}

export interface LayerLearner extends LayerSource {
  /** Fixes the scale from the mean and deviation of good cells. Without it, the good frames' peaks do. */
  scale?(mean: number, deviation: number): Scale;
  /** The least that its peaks are taken to vary, in its own unit: the finest step that means anything. */
  minSpread?: number;
  zoned?: boolean;
}

/** What is measured, how good material is modelled, and which of the results are evidence of defects. */
export interface Design {
  channels: ChannelLearner[];
  layers: LayerLearner[];
  broad?: Broad;
  /** Whether to learn the hues of good material. */
  hues?: boolean;
}
