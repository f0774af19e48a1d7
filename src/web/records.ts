/* A roll as the audit log keeps it: one type for the rows of each table. */
import type { Box } from '../imaging/frame.js';
import type { WebDefect, WebGap } from '../contract/web.js';
import type { GradedKind } from './grading.js';
import type { TravelState } from './travel/travel.js';

type Bit = 0 | 1;

export interface RollRow {
  /** Rises with each roll. Names may repeat. */
  roll_id: number;
  roll: string;
  /** Epoch milliseconds. */
  started_at: number;
  updated_at: number;
  recipe: string;
  length_m: number;
  inspected_m: number;
  /** The mean over what was inspected. */
  width_mm: number;
  defect_count: number;
  gap_count: number;
  max_points_per_100_m2: number;
  /** A `Resumption` as JSON; null once the roll has ended. */
  resume: string | null;
}

/** Its id is missing until the line has been told of it. */
export type OpenDefect = Omit<WebDefect, 'roll' | 'defect_id' | 'ended'> & { defect_id?: number };

export interface Resumption {
  /** Missing until the roll has had a frame. */
  travel?: TravelState;
  open: OpenDefect[];
  /** What is left out for dirt on the lens. */
  specks?: Box[];
}

interface DefectKey {
  roll_id: number;
  defect_id: number;
}

export interface RollTables {
  rolls: RollRow;
  roll_defects: DefectKey & Omit<WebDefect, 'roll' | 'ended'> & { ended: Bit };
  roll_gaps: Omit<WebGap, 'roll' | 'estimated'> & { roll_id: number; gap_id: number; estimated: Bit };
  roll_widths: { roll_id: number; position_m: number; width_mm: number };
  roll_pictures: DefectKey & { jpeg: Uint8Array };
  roll_reviews: DefectKey & { kind: GradedKind; dismissed: Bit; by: string; why: string | null; at: number };
}

/** It replaces an earlier row with its key. */
export type RollRecord = { [Table in keyof RollTables]: [Table, RollTables[Table]] }[keyof RollTables];
