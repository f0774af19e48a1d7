import type { Box } from '../imaging/frame.js';
import type { ScoreMap } from '../imaging/grid.js';

export type Verdict = 'pass' | 'reject' | 'error';

/** Why a frame could not be judged. Each gives the verdict `error`. */
export type FrameFault =
  'wrong_size' | 'dark' | 'blinded' | 'blurred' | 'too_little_material' | 'score_not_finite';

export type InspectionReason = 'ok' | 'defect' | 'wrong_material' | FrameFault;

export interface Defect extends Box {
  kind: 'crack' | 'spot' | 'area';
  score: number;
  /** Only for a crack, as is `angle_deg`: from 0 to 180, anticlockwise from the x axis as the picture is seen. */
  length_px?: number;
  angle_deg?: number;
  /** Only if the recipe has a scale. */
  width_mm?: number;
  height_mm?: number;
  length_mm?: number;
}

/** What a frame looks like as a whole, before its light is normalised. */
export interface FrameMeasures {
  /** Mean grey level, from 0 for black to 1 for white. */
  brightness: number;
  /** Fine detail relative to coarse detail. It falls with defocus; only its changes mean anything. */
  sharpness: number;
}

export interface Inspection {
  verdict: Verdict;
  reason: InspectionReason;
  /** Higher is worse; null if none could be computed. */
  score: number | null;
  threshold: number;
  /** Worst first, and at most 100. */
  defects: Defect[];
  defectCount: number;
  measures: FrameMeasures | null;
  /** The inspector writes over this map at its next frame: copy it to keep it. */
  map: ScoreMap | null;
}
