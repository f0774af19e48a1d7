import { once } from 'node:events';

const REDRAW_MS = 100;
/** Before this, an estimate would jump about. */
const ESTIMATE_AFTER_MS = 500;
const BAR_CELLS = 20;
const ERASE_LINE = '\r\x1b[K';

function duration(ms: number): string {
  const seconds = Math.ceil(ms / 1000);
  return seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** One line that is drawn over and over, on a terminal only. It never hides the cursor. */
export class ProgressLine {
  #stage = { name: '', startMs: 0, doneAtStart: 0 };
  #done = 0;
  #drawnMs = -Infinity;
  #isShown = false;

  constructor(
    private readonly terminal: Pick<NodeJS.WriteStream, 'isTTY' | 'columns' | 'write'>,
    private readonly nowMs = () => performance.now(),
  ) {}

  show(name: string, done: number, total: number): void {
    if (!this.terminal.isTTY) return;
    const nowMs = this.nowMs();
    if (name !== this.#stage.name || done < this.#done)
      this.#stage = { name, startMs: nowMs, doneAtStart: done };
    this.#done = done;
    if (this.#isShown && nowMs - this.#drawnMs < REDRAW_MS) return;
    const spentMs = nowMs - this.#stage.startMs;
    const timed = done - this.#stage.doneAtStart;
    const known = spentMs >= ESTIMATE_AFTER_MS && timed > 0 && done < total;
    const left = known ? `, ${duration((spentMs / timed) * (total - done))} left` : '';
    const bar = '#'.repeat(BAR_CELLS * Math.min(done / total, 1)).padEnd(BAR_CELLS, '-');
    // A line that wraps could not be erased.
    const line = `[${bar}] ${name}: ${done} of ${total}${left}`.slice(0, (this.terminal.columns || 80) - 1);
    this.terminal.write(ERASE_LINE + line);
    this.#drawnMs = nowMs;
    this.#isShown = true;
  }

  /** Erases the line, until the next `show`. */
  end(): void {
    if (this.#isShown) this.terminal.write(ERASE_LINE);
    this.#isShown = false;
  }

  /** Writes results to stdout without running into the line, and waits for a slow reader. */
  async print(text: string): Promise<void> {
    this.end();
    if (!process.stdout.write(text)) await once(process.stdout, 'drain');
  }

  warn(message: string): void {
    this.end();
    console.error(message);
  }
}

export const progress = new ProgressLine(process.stderr);
