import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import type { Recipe } from '../recipes/recipe.js';
import type { DiskUsage } from './budget.js';
import type { AuditSetup } from './log-writer.js';
import { addEvent, emptyBatch, type AuditEntry, type AuditEvent, type Sequel, type Warn } from './records.js';
import type { AuditGreeting, AuditMessage, AuditRequest } from './log-process.js';

/** Beyond this many, a stalled disk loses verdicts, and the log shows a gap. */
const MAX_WAITING = 10_000;
/** Sequels ride with the next verdict if one comes this soon, which halves the number of commits. */
const SEQUEL_DELAY_MS = 100;
const STALLED_MS = 2000;

export interface AuditListener {
  /** The attempt to write every entry up to `seq` is over. */
  written(seq: number): void;
  /** Twice a second. */
  measured(usage: DiskUsage): void;
  warn: Warn;
}

/** The running station's end of the audit log. No call waits for the disk. */
export class AuditLog {
  private waiting = emptyBatch(0);
  private hasWaiting = false;
  private isClosing = false;
  /** Callers of `flush`. The first list exists while a batch is with the keeper. */
  private awaitingSent: (() => void)[] | undefined;
  private readonly awaitingNext: (() => void)[] = [];
  private sequelTimer: NodeJS.Timeout | undefined;
  private recipeHash = '';

  private constructor(
    private readonly keeper: ChildProcess,
    private readonly closed: Promise<unknown>,
    readonly bootId: number,
  ) {}

  static async open(setup: AuditSetup): Promise<AuditLog> {
    const keeper = fork(new URL('./log-process.js', import.meta.url), [JSON.stringify(setup)], {
      serialization: 'advanced',
      execArgv: ['--max-semi-space-size=1'],
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
      // Out of reach of the terminal's Ctrl-C.
      detached: true,
    });
    const closed = once(keeper, 'close');
    const [greeting] = (await Promise.race([
      once(keeper, 'message'),
      closed.then(() => [{ refusal: "The audit log's process ended as it started." }]),
    ])) as [AuditGreeting];
    if ('bootId' in greeting) return new AuditLog(keeper, closed, greeting.bootId);
    await closed;
    throw new Error(greeting.refusal);
  }

  /** Call this once, before anything is appended. */
  listen(listener: AuditListener): void {
    const silence = setInterval(() => listener.warn('disk_slow', 'The disk does not answer.'), STALLED_MS);
    this.keeper.on('exit', (code, signal) => {
      clearInterval(silence);
      // The folder's lock went with it, so the station must start afresh.
      if (!this.isClosing) throw new Error(`The audit log's process ended with ${String(signal ?? code)}.`);
    });
    this.keeper.on('message', (message: AuditMessage) => {
      silence.refresh();
      if ('usage' in message) listener.measured(message.usage);
      else if ('warning' in message) listener.warn(message.warning, message.detail);
      else {
        this.batchAnswered();
        listener.written(message.writtenSeq);
      }
    });
  }

  append(entry: AuditEntry, { hash, bytes }: Pick<Recipe, 'hash' | 'bytes'>): void {
    const { waiting } = this;
    waiting.lastSeq = entry.seq;
    if (waiting.entries.length >= MAX_WAITING) return;
    if (hash !== this.recipeHash) waiting.recipes.set(hash, bytes);
    this.recipeHash = hash;
    waiting.entries.push(entry);
    this.writeSoon();
  }

  note(kind: string, details: AuditEvent['details']): void {
    addEvent(this.waiting, this.bootId, kind, details);
    this.writeSoon();
  }

  amend(seq: number, sequel: Partial<Sequel>): void {
    if (this.waiting.sequels.length >= 2 * MAX_WAITING) return;
    this.waiting.sequels.push({ seq, ...sequel });
    this.sequelTimer ??= setTimeout(() => this.writeSoon(), SEQUEL_DELAY_MS);
  }

  /** Resolves when the attempt to write everything so far is over. */
  flush(): Promise<void> {
    return new Promise((resolve) => {
      this.awaitingNext.push(resolve);
      this.writeSoon();
    });
  }

  /** Writes what is waiting, and marks the boot as cleanly ended. */
  async close(): Promise<void> {
    await this.flush();
    this.isClosing = true;
    this.keeper.send('close' satisfies AuditRequest);
    await this.closed;
  }

  /** One batch is with the keeper at a time; the next grows meanwhile, so a slower disk gets fewer commits. */
  private writeSoon(): void {
    this.hasWaiting = this.awaitingSent !== undefined;
    if (this.hasWaiting) return;
    clearTimeout(this.sequelTimer);
    this.sequelTimer = undefined;
    if (!this.isClosing) this.keeper.send(this.waiting satisfies AuditRequest);
    this.waiting = emptyBatch(this.waiting.lastSeq);
    this.awaitingSent = this.awaitingNext.splice(0);
  }

  private batchAnswered(): void {
    for (const resolve of this.awaitingSent ?? []) resolve();
    this.awaitingSent = undefined;
    if (this.hasWaiting) this.writeSoon();
  }
}
