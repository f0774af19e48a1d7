import type { Defect, Verdict } from '../inspection/result.js';

/** One part's verdict, as the line is told and the audit log keeps it. Flat, because gateways map fields to tags. */
export interface VerdictRecord {
  station: string;
  boot_id: number;
  seq: number;
  part_id: string;
  lot: string | null;
  verdict: Verdict;
  ok: boolean;
  reason: string;
  score: number | null;
  threshold: number | null;
  defect_count: number;
  defect_kind: Defect['kind'] | null;
  defect_x: number | null;
  defect_y: number | null;
  defect_width: number | null;
  defect_height: number | null;
  recipe: string;
  /** Empty if there was no usable recipe. */
  recipe_hash: string;
  /** Epoch milliseconds, as is `expires_at`. */
  captured_at: number;
  expires_at: number;
  /** Since the deadline began to run: at the capture, or at the trigger's arrival. */
  latency_ms: number;
}

/** `delivered` means that the broker acknowledged it; `unconfirmed`, that it may or may not have arrived. */
export type Delivery = 'delivered' | 'unconfirmed' | 'not_sent';
