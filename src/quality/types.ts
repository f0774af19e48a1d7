/* What teaching, review and trials give their callers. Types only: the console's page imports this too. */
import type { AuditRecord } from '../audit/records.js';
import type { Actor, Position } from '../contract/events.js';
import type { Verdict } from '../contract/verdict.js';
import type { Exposure } from '../imaging/exposure.js';
import type { Picture } from '../imaging/files/preview.js';
import type { Box } from '../imaging/frame.js';
import type { DetectionLimit } from '../inspection/painted/limit.js';
import type { Proportion } from './evaluation/proportion.js';
import type { GradedDefect, RollReport, RollSummary } from './rolls/report.js';

export type { GradedDefect, RollSummary };

export type FrameKind = 'good' | 'dark' | 'flat' | 'empty';

export interface Teaching {
  /** Who began it, and when. */
  by: string;
  started_at: number;
  /** Rises with each training. */
  version: number;
  exposure: Exposure | null;
  /** The false-reject rate to offer, and the parts, or frames, that the station judges in an hour. */
  default_rate: number;
  parts_per_hour: number;
  /** Only in web mode. */
  views_per_1000_m: number | null;
  area: Box[];
  /** The patch that shows the light. */
  reference: Box | null;
  frames: Record<FrameKind, number>;
  recording: { kind: FrameKind; done: number; total: number; is_stalled: boolean } | null;
  training: { stage: string; done: number; total: number } | null;
  taught: Taught | null;
  problem: string | null;
}

export interface Taught {
  /** The aim. The next two are what to expect, which is more if that aim would let defects pass. */
  rate: number;
  expected_rate: number;
  false_rejects_per_hour: number;
  supported_rate: number;
  more_frames: number;
  /** The rate that those would settle. */
  settled_rate: number;
  fit_to_use: boolean;
  /** That in sentences, with what to do if it is not. */
  answer: string;
  /** Sentences, if the camera is set wrongly. */
  warnings: string[];
  /** What is inspected: in sentences, and as a data URL of a frame that is blue elsewhere. */
  area: string[];
  area_picture: string;
  /** First those that training left out, then those that score highest, as a ratio to the threshold. */
  unusual: { name: string; suspicion: string | null; ratio: number | null }[];
  /** For each scale, the nine taps of each filter. */
  filters: number[][][];
}

export interface Mark extends Actor {
  /** `good` on a reject makes it a false reject. */
  kind: 'good' | 'defect';
}

export type ReviewedPart = AuditRecord & { kept: boolean; mark: Mark | null };
export type PartDetail = ReviewedPart & { picture: Picture | null };

export interface Gallery {
  /** Newest first. */
  parts: ReviewedPart[];
  /** The `before` of the next page. */
  next: string | null;
  /** Of all matches. */
  count: number;
}

export type Change =
  | { kind: 'taught'; name: string; threshold?: number }
  | { kind: 'stored'; name: string; version?: number }
  | { kind: 'threshold'; threshold: number }
  | { kind: 'learn' }
  | { kind: 'defects' }
  | { kind: 'back' };

/** What a recipe would do to the kept frames. */
export interface Trial {
  checked: number;
  changes: (Position & { part_id: string; before: Verdict; after: Verdict; mark: Mark['kind'] | null })[];
  known_defects: number;
  /** Those that pass, and how many of them were caught before. */
  passed_defects: (Position & { part_id: string })[];
  lost_defects: number;
  /** What could not be tried. */
  unreadable: string[];
}

export interface Proposal extends Trial {
  id: string;
  recipe: string;
  summary: string;
  /** The fraction by which some kind of painted defect would score lower, if that is so much that it needs an override. */
  lost_sensitivity: number | null;
  /** Training has found it not fit to use, which needs an override too. */
  unfit: boolean;
}

export type ChangeRecord = Required<Actor> & { at: number };

export interface RecipeList {
  active: { name: string; hash: string; version: number | null; method: string; threshold: number } | null;
  previous: { name: string; version: number } | null;
  recipes: { name: string; versions: number[] }[];
}

export interface History {
  /** Newest first. */
  changes: ChangeRecord[];
  /** The `before` of the next page. */
  next: number | null;
}

export type PicturedLimit = DetectionLimit & { picture: string | null };

export interface Tuning {
  threshold: number;
  /** Above it, gross defects may pass. */
  ceiling: number | null;
  /** The thresholds on offer, and the false-reject rate to expect at even steps of their logarithm. */
  range: { min: number; max: number };
  rates: number[];
  /** The scores of the frames that it was taught on. */
  good: number[];
  /** A score of null is stopped at any threshold. */
  marked: (Position & { part_id: string; kind: Mark['kind']; score: number | null })[];
  can_learn_defects: boolean;
}

export interface RollDetail extends RollSummary {
  /** One page of them. */
  defects: GradedDefect[];
  pages: number;
  /** An even sample, if there are very many. */
  map: Pick<RollReport, 'defects' | 'gaps'>;
}

export type AgreementClass = 'caught' | 'missed' | 'falsely_rejected' | 'passed' | 'not_judged';

export interface Agreement {
  counts: Record<AgreementClass, number>;
  rates: Partial<Record<AgreementClass, Proportion | null>>;
  /** One page of one class. */
  parts: ReviewedPart[];
  pages: number;
  /** The ids for which the log has no verdict. */
  unknown: { count: number; examples: string[] };
}

/** A `check` is the short form, for the start of a shift. */
export type QualificationForm = 'qualification' | 'check';

/** One sample's pass before the camera, or one of its files. */
export interface Showing {
  sample: string;
  defective: boolean;
  verdict: Verdict;
  reason: string;
  score: number | null;
  latency_ms: number;
}

export interface Sampling {
  form: QualificationForm;
  by: string;
  showings: Showing[];
  /** The sample that the next parts are taken for. */
  awaited: { sample: string; left: number } | null;
  problem: string | null;
}

export interface QualificationEntry {
  id: string;
  form: QualificationForm;
  at: number;
  by: string;
  recipe: string;
  passed: boolean;
  failures: string[];
}
