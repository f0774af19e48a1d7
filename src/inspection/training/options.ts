import type { DrawnArea } from '../roi/area.js';
import type { ReferenceFrames } from './sensor.js';

export interface TrainingOptions extends ReferenceFrames {
  /** A name in detectors/table.ts, and that detector's own options. */
  method?: string;
  methodOptions?: Record<string, unknown>;
  /** The fraction of good parts that may be rejected; 0.01 by default. */
  falseRejectRate?: number;
  area?: DrawnArea;
  /** False to inspect the whole area even where the good frames show a background. */
  findEdge?: boolean;
  minDefectPx?: number;
  mmPerPx?: number;
}
