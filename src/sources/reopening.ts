import { hideNamedPasswords } from '../config/secrets.js';
import { Continuity } from './continuity.js';
import type { Source, SourceListener } from './source.js';
import { captureAddon, type CaptureThread, type Failure, type Update, type Shot } from './thread.js';

const REOPEN_AFTER_MS = 500;

/** A source on a capture thread. It is waited for while it is missing, and reopened whenever it fails. */
export abstract class ReopeningSource<AnyShot> implements Source {
  readonly #name: string;
  readonly #continuity: Continuity;
  /** Set from `start` until `stop`. */
  #listener?: SourceListener;
  #thread?: CaptureThread<AnyShot>;
  #closed = Promise.resolve();
  #reopenTimer?: NodeJS.Timeout;
  /** The detail of the outage that lasts, which is reported only once. */
  #outage?: string;
  /** Set from a change of controls until the device is opened again. */
  #isOutdated = false;

  constructor(name: string) {
    this.#name = name;
    this.#continuity = new Continuity(name);
  }

  protected abstract open(wake: () => void): CaptureThread<AnyShot>;
  /** Passes the shots to `deliver`, in order. */
  protected abstract receive(update: Update<AnyShot>): void;
  /** Resolves when every shot that was received has been delivered or dropped. */
  protected drained(): Promise<void> {
    return Promise.resolve();
  }

  start(listener: SourceListener): void {
    // A missing addon is no outage: it ends the start.
    captureAddon();
    this.#listener = listener;
    this.#outage = undefined;
    this.#open();
  }

  stop(): Promise<void> {
    this.#listener = undefined;
    clearTimeout(this.#reopenTimer);
    this.#thread?.stop();
    return this.#closed;
  }

  protected deliver(shot: Shot): void {
    if (this.#isOutdated) return;
    this.#outage = undefined;
    for (const capture of this.#continuity.captures(shot)) this.#listener?.capture(capture);
  }

  protected reportArmed(): void {
    if (this.#isOutdated) return;
    this.#outage = undefined;
    this.#listener?.armed?.();
  }

  /** Ends the thread; a new one follows. */
  protected abandon(failure: Failure): void {
    this.#thread?.stop();
    this.#report(failure);
  }

  /** Opens the device anew, and delivers nothing more that it took with the old controls. */
  protected reopenForControls(): void {
    this.#isOutdated = true;
    this.abandon({ fault: 'wrong_setting', detail: 'is being set to the controls of the recipe' });
  }

  #open(): void {
    this.#isOutdated = false;
    this.#continuity.restart();
    this.#closed = new Promise((closed) => {
      const end = (failure?: Failure) => {
        closed();
        if (this.#listener)
          this.#reopenTimer = setTimeout(() => this.#open(), this.#isOutdated ? 0 : REOPEN_AFTER_MS);
        if (failure) this.#report(failure);
      };
      try {
        // Node repeats a thread's callback while calls keep coming; an immediate lets timers run between.
        const thread = this.open(() => setImmediate(() => this.#drain(thread, end)));
        this.#thread = thread;
      } catch (error) {
        // No descriptor or thread was to be had.
        end({ fault: 'no_camera', detail: `cannot be opened: ${(error as Error).message}` });
      }
    });
  }

  #drain(thread: CaptureThread<AnyShot>, end: (failure?: Failure) => void): void {
    const update = thread.take();
    this.receive(update);
    if (update.ended) void this.drained().then(() => end(update.failure));
  }

  #report({ fault, detail }: Failure): void {
    if (detail === this.#outage) return;
    this.#outage = detail;
    // A command's complaint may quote the address of a network camera, with its password.
    this.#listener?.outage(fault, `${this.#name} ${hideNamedPasswords(detail).replace(/:\/\/\S*@/g, '://')}`);
  }
}
