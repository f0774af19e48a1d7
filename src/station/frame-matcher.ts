import type { TriggerConfig } from '../config/trigger.js';
import { monotonicMs } from '../platform/clock.js';
import type { Capture } from '../sources/source.js';
import { MAX_OPEN_PARTS } from './part-queue.js';
import type { Content, Fault } from './part.js';

/** What a negative offset may keep. Older pictures go, and a trigger that needs one gets an error. */
const MAX_KEPT_BYTES = 64 * 2 ** 20;

export const NO_FRAME: Fault = {
  fault: 'no_frame',
  detail: 'No frame was captured in time after the trigger.',
};
const CONTESTED: Fault = { fault: 'frame_contested', detail: 'Several triggers ask for the same frame.' };
const NOT_KEPT: Fault = {
  fault: 'frame_dropped',
  detail: 'The offset reaches back further than frames are kept.',
};

/** One trigger's claim on a frame. */
export interface Claim {
  startMs: number;
  dueMs: number;
  /** Called at most once: never, if the source falls silent. `capturedMs` comes with a frame. */
  supply(content: Content, capturedMs?: number): void;
}

interface Slot {
  capturedMs: number;
  content: Content;
}

const bytesOf = ({ content }: Slot) => ('frame' in content ? content.frame.pixels.byteLength : 0);

/** Gives each trigger the first frame captured after it, or an error if that may show another part. */
export class FrameMatcher {
  private readonly slots: Slot[] = [];
  private readonly claims: Claim[] = [];
  private keptBytes = 0;
  private currentOutage: Fault | undefined;
  /** Set from the start, or from a loss, until the next frame. */
  private loss: Fault | undefined = NO_FRAME;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly config: Pick<TriggerConfig, 'offset_ms' | 'window_ms'>,
    private readonly nowMs = monotonicMs,
  ) {}

  claim(claim: Claim): void {
    if (this.claims.push(claim) > MAX_OPEN_PARTS) this.claims.shift()?.supply(CONTESTED);
    this.match();
  }

  capture({ capturedMs, ...content }: Capture): void {
    // Nobody knows just when a lost frame was taken. It may have been the first after a trigger,
    // so the frame that follows it cannot stand in.
    const slot = { capturedMs, content: 'frame' in content ? (this.loss ?? content) : content };
    this.loss = 'fault' in content && content.fault === 'frame_dropped' ? content : undefined;
    this.currentOutage = undefined;
    this.slots.push(slot);
    this.keptBytes += bytesOf(slot);
    this.match();
    this.forget();
  }

  outage(fault: Fault): void {
    this.currentOutage = this.loss = fault;
    this.match();
  }

  /** A camera that waits for pulses is open: what it missed ends here, and its next frame is sound. */
  armed(): void {
    if (this.loss) this.slots.push({ capturedMs: this.nowMs(), content: this.loss });
    this.currentOutage = this.loss = undefined;
    this.match();
    this.forget();
  }

  private wantedMs(claim: Claim): number {
    return claim.startMs + this.config.offset_ms;
  }

  private match(): void {
    clearTimeout(this.timer);
    for (let first = this.claims.at(0); first; first = this.claims.at(0)) {
      const wantedMs = this.wantedMs(first);
      const slot = this.slots.find(({ capturedMs }) => capturedMs >= wantedMs);
      const lastMs = Math.min(first.dueMs, wantedMs + (this.config.window_ms ?? Infinity));
      if (!slot && !this.currentOutage) return;
      if (!slot || slot.capturedMs > lastMs) {
        this.claims.shift();
        first.supply(this.currentOutage ?? NO_FRAME);
        continue;
      }
      // With a negative offset a rival may still come. Waiting for it may take half of the part's time.
      const decideMs = Math.min(slot.capturedMs - this.config.offset_ms, (first.startMs + first.dueMs) / 2);
      const waitMs = decideMs - this.nowMs();
      if (waitMs > 0) {
        this.timer = setTimeout(() => this.match(), waitMs).unref();
        return;
      }
      this.serve(slot);
    }
  }

  private serve(slot: Slot): void {
    const count = this.claims.findLastIndex((claim) => this.wantedMs(claim) <= slot.capturedMs) + 1;
    const rivals = this.claims.splice(0, count);
    const { content, capturedMs } = slot;
    if ('frame' in content) this.discard(slot, CONTESTED);
    // The picture shows one of the rivals' parts at most, and nothing tells which.
    if ('frame' in content && count === 1) rivals[0].supply(content, capturedMs);
    else for (const rival of rivals) rival.supply(slot.content);
  }

  private discard(slot: Slot, fault: Fault): void {
    this.keptBytes -= bytesOf(slot);
    slot.content = fault;
  }

  private forget(): void {
    const neededMs = (this.claims.at(0)?.startMs ?? this.nowMs()) + this.config.offset_ms;
    while (this.slots.length > 0 && this.slots[0].capturedMs < neededMs) {
      this.keptBytes -= bytesOf(this.slots[0]);
      this.slots.shift();
    }
    for (const slot of this.slots) {
      if (this.keptBytes <= MAX_KEPT_BYTES) break;
      if ('frame' in slot.content) this.discard(slot, NOT_KEPT);
    }
  }
}
