import type { Defect, InspectionReason, PartMeasures, Verdict } from '../contract/verdict.js';
import type { Box } from '../imaging/frame.js';
import type { ScoreMap } from '../imaging/grid.js';

/** Of the whole frame, before its light is normalised. */
export interface FrameMeasures {
  /** Mean grey level, from 0 for black to 1 for white. */
  brightness: number;
  /** Fine detail relative to coarse detail. It falls with defocus; only its changes mean anything. */
  sharpness: number;
  /** The light's strength against that in training, if something that is not material shows it. */
  light: number | null;
  /** CIEDE2000 from the taught colour, under the light of training. Null if the recipe has no colour. */
  deltaE: number | null;
  /** The largest, if the recipe knows their shape. */
  part: PartMeasures | null;
}

/** The bounds of the area that a recipe inspects, and of the material that a frame showed in it. */
export type Extents = Record<'area' | 'material', Box>;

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
