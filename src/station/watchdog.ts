import type { Logger } from 'pino';
import { loadAddon } from '../platform/addon.js';

interface NotifyAddon {
  sendDatagram(path: string, message: string): void;
}

/** Tells systemd that the station lives. Does nothing when systemd did not start it. */
export class Watchdog {
  private readonly socket = process.env.NOTIFY_SOCKET;
  private failing = false;

  constructor(private readonly log: Logger) {}

  /** Started, even if camera and broker are still missing: waiting for them is healthy. */
  ready(): void {
    this.send('READY=1');
  }

  /** Call only on proof that the loop and the inspection both still answer, never from a bare timer. */
  feed({ state, reason }: { state: string; reason: string | null }): void {
    this.send(`WATCHDOG=1\nSTATUS=${state}${reason === null ? '' : `: ${reason.replaceAll('\n', ' ')}`}`);
  }

  stopping(): void {
    this.send('STOPPING=1');
  }

  private send(message: string): void {
    if (!this.socket) return;
    try {
      (loadAddon() as NotifyAddon).sendDatagram(this.socket, message);
      this.failing = false;
    } catch (error) {
      if (!this.failing) this.log.warn(`Cannot notify systemd: ${(error as Error).message}`);
      this.failing = true;
    }
  }
}
