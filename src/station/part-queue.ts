import type { Frame } from '../imaging/frame.js';
import type { Inspection } from '../inspection/result.js';
import { monotonicMs } from '../platform/clock.js';
import type { Content, Fault, Outcome, Part } from './part.js';

/** A frame that arrives while this much waits for inspection is dropped, and its part gets an error. */
const MAX_WAITING_BYTES = 24 * 2 ** 20;
/** With more parts than this under way, the oldest gets an error at once. */
export const MAX_OPEN_PARTS = 1024;

const TOO_LATE: Fault = { fault: 'deadline_missed', detail: 'The inspection did not finish in time.' };
const TOO_MANY: Fault = { fault: 'frame_dropped', detail: 'Frames come faster than they can be inspected.' };
const OVERLOADED: Fault = { fault: 'overloaded', detail: `More than ${MAX_OPEN_PARTS} parts are under way.` };

const REPORTED: Fault = { fault: 'inspection_failed', detail: 'The part has had its verdict.' };

export interface PartListener {
  /** Called exactly once for each part, in order of arrival. */
  settled(part: Part, outcome: Outcome): void;
  /** An inspection ended after its part had been settled. */
  late(part: Part, inspection: Inspection): void;
}

interface Slot {
  part: Part;
  timer?: NodeJS.Timeout;
  /** While it waits for inspection. */
  frame?: Frame;
  outcome?: Outcome;
}

/** Takes each part to its one outcome: an inspection, its fault, or the deadline, whichever comes first. */
export class PartQueue {
  private readonly unreported: Slot[] = [];
  private readonly waiting = new Set<Slot>();
  private waitingBytes = 0;
  private inspecting = false;
  private inspectionMs = 0;
  private readonly onEmpty: (() => void)[] = [];

  constructor(
    private readonly inspect: (frame: Frame, part: Part) => Promise<Outcome>,
    private readonly listener: PartListener,
  ) {}

  add(part: Part): void {
    this.open(part)(part.content);
  }

  /**
   * Takes a part whose frame is still to come, and gives the function to supply it with.
   * If nothing is supplied in time, the fault that the part came with is its outcome.
   */
  open(part: Part): (content: Content) => void {
    if (this.unreported.length >= MAX_OPEN_PARTS) this.settle(this.unreported[0], OVERLOADED);
    const slot: Slot = { part };
    this.unreported.push(slot);
    const timeOut = () => this.settle(slot, 'fault' in part.content ? part.content : TOO_LATE);
    slot.timer = setTimeout(timeOut, Math.max(0, part.dueMs - monotonicMs()));
    return (content) => this.supply(slot, content);
  }

  /** Resolves when every part has been reported, which is by its deadline at the latest. */
  async drain(): Promise<void> {
    if (this.unreported.length > 0) await new Promise<void>((resolve) => this.onEmpty.push(resolve));
  }

  /** Gives `fault` to every part that has no outcome yet. */
  abandon(fault: Fault): void {
    for (const slot of [...this.unreported]) this.settle(slot, fault);
  }

  private supply(slot: Slot, offered: Content): void {
    if (slot.outcome) return;
    const content = 'frame' in offered && this.waitingBytes >= MAX_WAITING_BYTES ? TOO_MANY : offered;
    slot.part.content = content;
    if ('fault' in content) {
      this.settle(slot, content);
      return;
    }
    slot.frame = content.frame;
    this.waiting.add(slot);
    this.waitingBytes += content.frame.pixels.byteLength;
    if (!this.inspecting) void this.inspectWaiting();
  }

  private async inspectWaiting(): Promise<void> {
    this.inspecting = true;
    for (const slot of this.waiting) {
      const frame = slot.frame as Frame;
      const startMs = monotonicMs();
      // Under overload, always taking the oldest frame would finish every one of them just too late.
      if (this.waiting.size > 1 && startMs + 1.5 * this.inspectionMs > slot.part.dueMs) {
        this.settle(slot, TOO_MANY);
        continue;
      }
      this.stopWaiting(slot);
      const outcome = await this.inspect(frame, slot.part).catch((error: unknown): Fault => ({
        fault: 'inspection_failed',
        detail: (error as Error).message,
      }));
      const endMs = monotonicMs();
      this.inspectionMs += (endMs - startMs - this.inspectionMs) / 4;
      // The clock decides: a busy event loop may run the timer after the result.
      if (endMs > slot.part.dueMs) this.settle(slot, TOO_LATE);
      if (!slot.outcome) this.settle(slot, outcome);
      else if ('verdict' in outcome) this.listener.late(slot.part, outcome);
    }
    this.inspecting = false;
  }

  private stopWaiting(slot: Slot): void {
    this.waitingBytes -= slot.frame?.pixels.byteLength ?? 0;
    slot.frame = undefined;
    this.waiting.delete(slot);
  }

  /** The only place where a part gets its outcome. */
  private settle(slot: Slot, outcome: Outcome): void {
    if (slot.outcome) return;
    slot.outcome = outcome;
    clearTimeout(slot.timer);
    this.stopWaiting(slot);
    for (let first = this.unreported.at(0); first?.outcome; first = this.unreported.at(0)) {
      this.unreported.shift();
      this.listener.settled(first.part, first.outcome);
      // Dead objects may point at the part until a full collection, and each frame kept so would hasten that.
      first.outcome = first.part.content = REPORTED;
    }
    if (this.unreported.length === 0) for (const resolve of this.onEmpty.splice(0)) resolve();
  }
}
