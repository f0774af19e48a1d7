import type { Logger } from 'pino';
import type { EventListener, StationEvent } from '../contract/events.js';
import type { Phase, Warning } from '../contract/state.js';
import { monotonicMs } from '../platform/clock.js';

/** Faults and warnings linger, so that one that comes and goes with each frame floods neither log nor broker. */
const FAULT_LINGERS_MS = 1000;
const WARNING_LINGERS_MS = 10_000;

/** The station's state and warnings. Each change is logged and reported once. */
export class Status {
  private current: Phase = { state: 'starting', reason: null, detail: null };
  private held: Phase | undefined;
  private readonly lineFaults = new Map<string, Phase>();
  private changedMs = 0;
  private startedMs = Infinity;
  private faultSeenMs = -Infinity;
  private readonly warningSeenMs = new Map<Warning, number>();
  private outageDetail: string | undefined;
  private isArmed = false;
  /** What happened while the audit log was being opened. */
  private readonly backlog: StationEvent[] = [];
  private tell: EventListener = (...event) => void this.backlog.push(event);

  constructor(private readonly log: Logger) {}

  get condition(): Phase & { warnings: Warning[] } {
    return {
      ...(this.held ?? [...this.lineFaults.values()].at(0) ?? this.current),
      warnings: [...this.warningSeenMs.keys()],
    };
  }

  /** Whether the source was yet to give its first frame, or its first fault. */
  wasStartingAt(ms: number): boolean {
    return ms < this.startedMs;
  }

  listen(listener: EventListener): void {
    this.tell = listener;
    for (const event of this.backlog.splice(0)) listener(...event);
  }

  /** Shows `phase` whatever parts and camera do, until it is called without one. */
  hold(phase?: Phase): void {
    if (JSON.stringify(phase) === JSON.stringify(this.held)) return;
    this.held = phase;
    this.announce();
  }

  /** Comes before what parts and camera do: however well they do, the line does not hear of it. */
  lineFault(adapter: string, fault: { reason: string; detail: string } | undefined): void {
    if (fault?.detail === this.lineFaults.get(adapter)?.detail) return;
    if (fault) this.lineFaults.set(adapter, { state: 'fault', ...fault });
    else this.lineFaults.delete(adapter);
    if (!this.held) this.announce();
    else if (fault) this.log.warn({ reason: fault.reason }, `Fault: ${fault.detail}`);
  }

  /** A part was inspected to the end, or could be. */
  working(): void {
    if (this.current.state === 'ready' || this.faultLingers) return;
    this.enter({ state: 'ready', reason: null, detail: null });
  }

  fault(reason: string, detail: string | null): void {
    this.faultSeenMs = monotonicMs();
    const isRecent = this.faultSeenMs - this.changedMs < FAULT_LINGERS_MS;
    if (this.current.state === 'fault' && (reason === this.current.reason || isRecent)) return;
    this.enter({ state: 'fault', reason, detail });
  }

  /** A fault that lasts until `cameraBack`. */
  outage(reason: string, detail: string): void {
    if (detail === this.outageDetail) return;
    this.outageDetail = detail;
    this.isArmed = false;
    this.faultSeenMs = monotonicMs();
    this.log.warn({ reason }, `Waiting for the camera: ${detail}`);
    this.enter({ state: 'fault', reason, detail });
  }

  cameraBack(): void {
    this.outageDetail = undefined;
  }

  /** The camera waits for a pulse. No frame may come to end a fault, so time does. */
  cameraArmed(): void {
    this.cameraBack();
    this.isArmed = true;
    this.working();
  }

  /** The line stands still. A fault says more, so it comes first. */
  lineStopped(): void {
    if (!this.faultLingers) this.idle('line_stopped');
  }

  idle(reason: string): void {
    if (this.current.state === 'idle' && this.current.reason === reason) return;
    this.enter({ state: 'idle', reason, detail: null });
  }

  warn(warning: Warning, detail: string): void {
    const isNew = !this.warningSeenMs.has(warning);
    this.warningSeenMs.set(warning, monotonicMs());
    if (!isNew) return;
    this.log.warn({ warning }, detail);
    this.tell('warning', { warning, detail });
  }

  /** Ends what has lingered long enough. */
  expire(): void {
    if (this.isArmed) this.working();
    for (const [warning, seenMs] of this.warningSeenMs) {
      if (monotonicMs() - seenMs < WARNING_LINGERS_MS) continue;
      this.warningSeenMs.delete(warning);
      this.log.info({ warning }, 'The warning is over');
      this.tell('warning_over', { warning });
    }
  }

  private get faultLingers(): boolean {
    return this.outageDetail !== undefined || monotonicMs() - this.faultSeenMs < FAULT_LINGERS_MS;
  }

  private enter(next: Phase): void {
    this.current = next;
    this.changedMs = monotonicMs();
    this.startedMs = Math.min(this.startedMs, this.changedMs);
    if (!this.held && this.lineFaults.size === 0) this.announce();
  }

  private announce(): void {
    const { state, reason, detail } = this.condition;
    if (state === 'fault') this.log.warn({ reason }, `Fault: ${detail ?? String(reason)}`);
    else if (state === 'idle') this.log.info({ reason }, 'Idle');
    else if (state === 'ready') this.log.info('Ready: inspecting parts');
    this.tell('state', { state, reason, detail });
  }
}
