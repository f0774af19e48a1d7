/* What the line is told of a web. Positions count from the leading edge of the roll's first frame. */
import type { SurfaceKind } from './verdict.js';

export type GapReason =
  'too_fast' | 'frames_lost' | 'fault' | 'paused' | 'teaching' | 'restart' | 'travel_unknown' | 'dirt';

export interface WebDefect {
  roll: string;
  /** Rises by one from 1 in each roll. */
  defect_id: number;
  /** Of its leading edge. */
  position_m: number;
  /** From the web's left or upper edge in the picture to the defect's. */
  across_mm: number;
  length_mm: number;
  width_mm: number;
  kind: SurfaceKind;
  score: number;
  ended: boolean;
}

export interface WebGap {
  roll: string;
  from_m: number;
  to_m: number;
  reason: GapReason;
  /** Its length was not measured, and so neither are the positions after it. */
  estimated: boolean;
}

type DefectPlace = Pick<WebDefect, 'roll' | 'defect_id' | 'position_m' | 'across_mm'>;

export type WebMessage =
  | ['defect', WebDefect]
  | ['gap', WebGap]
  | ['mark', DefectPlace & { late_mm: number }]
  | ['stop', DefectPlace & { rule: 'length' | 'points' }];
