import type { z } from 'zod';
import type { FrameSet, FrameSize } from '../../imaging/frame.js';
import type { DefectSet } from '../../imaging/labels.js';
import type { FrameStatistics } from '../frame-checks/statistics.js';
import type { Fusion } from '../layers/fusion.js';
import type { Measurement, Model } from '../model.js';
import type { GrossTrial } from '../painted/gross.js';
import type { Reporter, TrainingSet } from '../training/training-set.js';

export interface Task<Options> {
  set: TrainingSet;
  /** What belongs to the station: sensor, light and area. It has no channels yet. */
  base: Measurement;
  frameSize: FrameSize | null;
  options: Options;
  /** Some may have no place. */
  defects?: DefectSet;
  /** The fit serves only to place defects, and may be rough. */
  isDraft: boolean;
}

/** The part of a model that gives a frame its score. A detector may add fields of its own. */
type Scoring = Measurement & Pick<Model, 'layers'>;

export interface Fit {
  scoring: Scoring;
  /** The same as it would be without some of the frames, which are listed. */
  folds: { held: number[]; scoring: Scoring }[];
  /** For each frame, by a model that had not seen it. */
  scores: number[];
  /** The least scale of their tail, if their unit tells one. */
  minScale?: number;
  statistics: FrameStatistics[];
  grossTrials: GrossTrial[];
  /** Set if the options give the thresholds, in place of a false-reject rate. */
  thresholds?: { high: number; low: number };
  /** What the detector learnt its fusion from. It is not stored: the benchmarks try other constants on it. */
  evidence?: unknown;
}

/** The frames that are no good material, each with its reason. */
export type Suspects = Map<number, string>;

/** What a finished model is to learn besides. */
export interface Revision {
  falseRejects?: FrameSet;
  /** Only those with a place are learnt. */
  defects?: DefectSet;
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
  /** Pieces this near to each other are one defect. */
  gapPx: number;
  /** The shortest side that a frame needs. */
  minSidePx(options: z.output<Options>): number;
  /** Gives up as soon as it finds frames that look defective. */
  fit(task: Task<z.output<Options>>): Promise<Fit | Suspects>;
  /** What turns the scans of this model into score maps. */
  fusion(model: Model): Fusion;
  /** A model that has learnt these too, at the same threshold, without the images that it was taught on. */
  revise(model: Model, revision: Revision, report: Reporter): Promise<Model>;
  /** Whether `revise` learns defects into this model. A detector that has this also learns them in `fit`. */
  learnsDefects?(model: Model): boolean;
  /** Further columns for `flawline profile`, by name. */
  profile?(score: number, model: Model): Record<string, number>;
}
