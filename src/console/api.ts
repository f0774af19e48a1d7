/* What the page and the station say to each other. Types only: the page imports this too. */
import type { AuditRecord, Position } from '../audit/records.js';
import type { Exposure } from '../imaging/exposure.js';
import type { Box } from '../imaging/frame.js';
import type { Verdict } from '../inspection/result.js';
import type { VerdictRecord } from '../contract/verdict-fields.js';
import type { StateMessage } from '../io/mqtt/topics.js';

export type PartKey = Position;

/** Images are data URLs. Sizes and boxes count the frame's own pixels. */
export interface Picture {
  photo: string;
  width: number;
  height: number;
  /** Whole cells, so it may reach past the frame. */
  heat: { image: string; widthPx: number; heightPx: number } | null;
  defects: Box[];
}

export interface Live extends Pick<
  StateMessage,
  'station' | 'state' | 'reason' | 'detail' | 'warnings' | 'lot'
> {
  mode: 'continuous' | 'triggered';
  recipe: { name: string; hash: string } | null;
  /** What is wrong with each, if anything. */
  health: Record<'camera' | 'broker' | 'disk', string | null>;
  /** Since the station started, without the parts that came while teaching. */
  counts: Record<Verdict, number>;
  fps: number;
  /** The median of the last parts. */
  latency_ms: number | null;
  /** The highest score of each half second in which a part came, as a share of the threshold. */
  trend: [ageMs: number, share: number | null][];
  part: (VerdictRecord & { age_ms: number }) | null;
  picture: Picture | null;
  teaching: Teaching | null;
}

export type FrameKind = 'good' | 'dark' | 'flat';

export interface Teaching {
  exposure: Exposure | null;
  area: Box[];
  frames: Record<FrameKind, number>;
  recording: { kind: FrameKind; done: number; total: number } | null;
  training: { stage: string; done: number; total: number } | null;
  taught: Taught | null;
  problem: string | null;
}

export interface Taught {
  rate: number;
  false_rejects_per_hour: number;
  supported_rate: number;
  more_frames: number;
  /** First those that training left out, then those that score highest, as a share of the threshold. */
  unusual: { name: string; suspicion: string | null; share: number | null }[];
  /** For each scale, the nine taps of each filter. */
  filters: number[][][];
}

export interface Mark {
  /** `good` is a false reject. */
  kind: 'good' | 'defect';
  by: string;
  why: string;
}

export type ReviewedPart = AuditRecord & { kept: boolean; mark: Mark | null };
export type PartDetail = ReviewedPart & { picture: Picture | null };

export interface Gallery {
  /** Newest first. */
  parts: ReviewedPart[];
  /** The `before` of the next page. */
  next: string | null;
}

export type Change =
  | { kind: 'taught'; name: string }
  | { kind: 'stored'; name: string; version?: number }
  | { kind: 'sensitivity'; factor: number }
  | { kind: 'learn' }
  | { kind: 'back' };

/** What a recipe would do to the kept frames. */
export interface Trial {
  checked: number;
  changes: (PartKey & { part_id: string; before: Verdict; after: Verdict; mark: Mark['kind'] | null })[];
  known_defects: number;
  lost_defects: number;
}

export interface Proposal extends Trial {
  id: string;
  recipe: string;
  summary: string;
}

export interface ChangeRecord {
  at: number;
  what: string;
  by: string;
  why: string;
}

export interface RecipeList {
  active: { name: string; hash: string; version: number | null; method: string; threshold: number } | null;
  previous: { name: string; version: number } | null;
  recipes: { name: string; versions: number[] }[];
  /** The marked ones that the active recipe has yet to learn. */
  false_rejects: number;
  known_defects: number;
  /** Newest first. */
  history: ChangeRecord[];
}
