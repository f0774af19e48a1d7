import type { Appearance } from './frame-checks/limits.js';
import type { Area } from './roi/area.js';
import type { Layer } from './fusion.js';
import type { Density, Plan } from './plan.js';

export interface FrameSize {
  width: number;
  height: number;
}

/** What to measure in a frame. */
export interface Measurement {
  plan: Plan;
  area: Area;
  /** How the hue of good material strays from its frame's mean. */
  hues?: Density;
}

/** The 10th, 50th and 90th percentiles. */
export interface Span {
  low: number;
  middle: number;
  high: number;
}

/** All that a verdict depends on, as plain JSON data. */
export interface Model extends Measurement {
  method: string;
  /** Null if the training images differed in size. */
  frameSize: FrameSize | null;
  layers: Layer[];
  appearance: Appearance;
  /** What the good frames measured, and their median score: the baseline for drift. */
  usual: { brightness: Span; sharpness: Span; score: number };
  /** A defect has a cell above this... */
  threshold: number;
  /** ...and reaches as far as the cells above this one do. */
  lowThreshold: number;
  /** Pieces this near to each other are one defect. */
  gapPx: number;
  /** A defect whose box is shorter than this on both sides is ignored. */
  minDefectPx: number;
  mmPerPx?: number;
  /** The least depth at which a 16-bit file is read, going by the files that taught it. */
  fileBits?: number;
}
