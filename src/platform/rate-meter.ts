import { monotonicMs } from './clock.js';

const KEPT = 100;
const QUIET_MS = 3000;

/** How often something happens, by its last hundred times. */
export class RateMeter {
  private readonly timesMs: number[] = [];

  count(atMs: number): void {
    if (this.timesMs.push(atMs) > KEPT) this.timesMs.shift();
  }

  /** While it last went on. */
  get lastPerSecond(): number {
    const { timesMs } = this;
    return timesMs.length < 2
      ? 0
      : (1000 * (timesMs.length - 1)) / (timesMs[timesMs.length - 1] - timesMs[0]);
  }

  /** Zero once it has stopped. */
  get perSecond(): number {
    const quietMs = monotonicMs() - (this.timesMs.at(-1) ?? 0);
    return quietMs > QUIET_MS + 2000 / this.lastPerSecond ? 0 : this.lastPerSecond;
  }
}
