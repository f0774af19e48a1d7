import type { AuditConfig } from '../config/audit.js';
import { monotonicMs } from '../platform/clock.js';
import type { Frame } from '../imaging/frame.js';
import type { VerdictRecord } from '../contract/verdict-fields.js';
import type { EvidenceStore } from './evidence.js';

const MINUTE_MS = 60_000;
/** Faults and near-threshold passes can go on for days, so each get only this part of `pictures_per_minute`. */
const MINOR_SHARE = 0.05;
const MAX_RECENT_BYTES = 6e6;
/** The line counts as at rest when no frame has been judged for this long. */
const REST_MS = 5000;

/** Allows so many a minute, and as many at once. */
class Allowance {
  private left: number;
  private countedMs = monotonicMs();

  constructor(private readonly perMinute: number) {
    this.left = perMinute;
  }

  take(): boolean {
    const nowMs = monotonicMs();
    this.left = Math.min(this.perMinute, this.left + ((nowMs - this.countedMs) * this.perMinute) / MINUTE_MS);
    this.countedMs = nowMs;
    if (this.left < 1) return false;
    this.left--;
    return true;
  }
}

/** Chooses the frames that are worth the wear on the disk, and the time that encoding takes. */
export class EvidencePicker {
  private readonly allowances: Record<'reject' | 'fault' | 'near', Allowance>;
  private readonly recent: { seq: number; frame: Frame }[] = [];
  private readonly restTimer = setTimeout(() => this.keepRecent(), REST_MS).unref();
  private sampledMs = -Infinity;
  private lastReason: string | undefined;

  constructor(
    private readonly config: AuditConfig,
    private readonly store: Pick<EvidenceStore, 'keep' | 'lost'>,
  ) {
    const few = Math.ceil(MINOR_SHARE * config.pictures_per_minute);
    this.allowances = {
      reject: new Allowance(config.pictures_per_minute),
      fault: new Allowance(few),
      near: new Allowance(few),
    };
  }

  /** Takes each frame that was inspected in time. */
  offer({ seq, verdict, reason, score, threshold }: VerdictRecord, frame: Frame): void {
    const { config, store, allowances } = this;
    if (config.pictures_per_minute === 0) return;
    this.restTimer.refresh();
    const isNewReason = reason !== this.lastReason;
    this.lastReason = reason;
    if (verdict === 'reject') {
      if (allowances.reject.take()) store.keep('reject', seq, frame);
      else store.lost('There are more rejects than audit.pictures_per_minute.');
    } else if (verdict === 'error') {
      // One picture explains a whole run of dark or blurred frames.
      if (isNewReason && allowances.fault.take()) store.keep('fault', seq, frame);
    } else if (
      score !== null &&
      threshold !== null &&
      score >= config.near_threshold * threshold &&
      allowances.near.take()
    ) {
      store.keep('near', seq, frame);
    } else if (config.sample_every_s > 0 && monotonicMs() - this.sampledMs >= 1000 * config.sample_every_s) {
      this.sampledMs = monotonicMs();
      store.keep('sample', seq, frame);
    } else if (config.recent_passes > 0) this.remember(seq, frame);
  }

  /** The latest passes wait in memory, since writing each would wear the disk out. This saves them. */
  keepRecent(): void {
    for (const { seq, frame } of this.recent.splice(0)) this.store.keep('recent', seq, frame);
  }

  /** Copies over the oldest. Holding the frames themselves would leave each for a full garbage collection. */
  private remember(seq: number, frame: Frame): void {
    const { length, byteLength } = frame.pixels;
    const room = Math.min(this.config.recent_passes, Math.max(1, Math.floor(MAX_RECENT_BYTES / byteLength)));
    const spare = this.recent.splice(0, this.recent.length + 1 - room).at(0)?.frame.pixels;
    const fits = spare?.length === length && spare.byteLength === byteLength;
    if (fits) spare.set(frame.pixels);
    this.recent.push({ seq, frame: { ...frame, pixels: fits ? spare : frame.pixels.slice() } });
  }
}
