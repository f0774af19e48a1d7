import type { PipeConfig } from '../../config/pipe.js';
import { ReopeningSource } from '../reopening.js';
import { captureAddon, type CaptureThread, type Update, type Shot } from '../thread.js';
import { Cadence } from './cadence.js';

/** Raw frames from a command's output. */
export class PipeSource extends ReopeningSource<Shot> {
  readonly #config: PipeConfig;
  /** Unset once this run of the command is no longer believed. */
  #cadence?: Cadence;

  constructor(config: PipeConfig) {
    // Only the program is named in messages: its arguments may hold a password.
    super(config.command[0]);
    this.#config = config;
  }

  protected open(wake: () => void): CaptureThread<Shot> {
    this.#cadence = new Cadence(this.#config);
    return captureAddon().openPipe(this.#config, wake);
  }

  protected receive({ shots }: Update<Shot>): void {
    for (const arrival of shots) {
      const { shot, restart } = this.#cadence?.date(arrival) ?? {};
      if (shot) this.deliver(shot);
      if (restart) {
        this.#cadence = undefined;
        this.abandon(restart);
      }
    }
  }
}
