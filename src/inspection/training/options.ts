import type { Box, FrameSet } from '../../imaging/frame.js';
import type { DefectSet } from '../../imaging/labels.js';
import type { Tolerances } from '../frame-checks/learn-limits.js';
import type { DrawnArea } from '../roi/area.js';
import type { ReferenceFrames } from './sensor.js';

export interface TrainingOptions extends ReferenceFrames {
  /** A name in detectors/table.ts, and that detector's own options. */
  method?: string;
  methodOptions?: Record<string, unknown>;
  /** The fraction of good parts that may be rejected; 0.01 by default. */
  falseRejectRate?: number;
  /** Where an image has no label, the heat map proposes a place. */
  defects?: DefectSet;
  area?: DrawnArea;
  /** False to inspect the whole area even where the good frames show a background. */
  findEdge?: boolean;
  /** Frames of the belt with no material on it. */
  empty?: FrameSet;
  /** A patch of the frame that is no material, and shows how strong the light is. */
  reference?: Box;
  tolerances?: Tolerances;
  /** Also find the smallest defects that the recipe catches, which takes about 300 more inspections. */
  findLimits?: boolean;
  minDefectPx?: number;
  mmPerPx?: number;
  /** Cancels the training, which then throws the signal's reason. */
  signal?: AbortSignal;
}
