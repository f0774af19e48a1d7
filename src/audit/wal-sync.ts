import { open } from 'node:fs/promises';
import { monotonicMs } from '../platform/clock.js';
import type { Warn } from './records.js';

const SLOW_SYNC_MS = 1000;

/**
 * Syncs the write-ahead log from another thread, so that commits go on meanwhile. SQLite holds no lock
 * on that file, so a second descriptor is safe.
 */
export class WalSync {
  private isDirty = false;
  private syncingSinceMs: number | undefined;

  constructor(
    private readonly walPath: string,
    private readonly warn: Warn,
  ) {}

  committed(): void {
    this.isDirty = true;
  }

  /** Starts a sync, if there is need of one and none is under way. */
  async tick(): Promise<void> {
    if (this.syncingSinceMs !== undefined) {
      if (monotonicMs() - this.syncingSinceMs > SLOW_SYNC_MS) {
        this.warn(
          'disk_slow',
          'The disk takes over a second to sync: a power cut would lose more than that.',
        );
      }
      return;
    }
    if (!this.isDirty) return;
    this.isDirty = false;
    this.syncingSinceMs = monotonicMs();
    try {
      const wal = await open(this.walPath);
      await wal.datasync().finally(() => wal.close());
    } catch (error) {
      this.warn('audit_failing', `The audit log cannot be synced: ${(error as Error).message}`);
    }
    this.syncingSinceMs = undefined;
  }
}
