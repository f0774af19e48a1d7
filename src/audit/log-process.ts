// A process, not a thread. SQLite maps its WAL index into memory, and a page fault that waits for a stalled
// disk holds a kernel lock on the whole address space: every thread that allocates would stop with it.
import { loadSqlite } from '../platform/sqlite.js';
import type { DiskUsage } from './budget.js';
import { lockFolder } from './data-folder.js';
import { AuditKeeper, type AuditSetup } from './log-writer.js';
import type { AuditWarning, Batch } from './records.js';

export type AuditRequest = Batch | 'close';
export type AuditGreeting = { bootId: number } | { refusal: string };
/** These follow the greeting. Each batch is answered with `writtenSeq`. */
export type AuditMessage =
  { writtenSeq: number } | { usage: DiskUsage } | { warning: AuditWarning; detail: string };

const TICK_MS = 500;
/** Between two steps of deleting, so that verdicts rarely wait for one. */
const PRUNE_PAUSE_MS = 5;

/** Also resolves if the station is gone. */
function tell(message: AuditGreeting | AuditMessage): Promise<unknown> {
  return new Promise((resolve) => process.send?.(message, undefined, undefined, resolve));
}

function serve(setup: AuditSetup): number {
  // Warnings go out with the ticks, once each, and not with every write that fails.
  const warnings = new Map<AuditWarning, string>();
  const lock = lockFolder(setup.dataDir);
  const keeper = new AuditKeeper(setup, (warning, detail) => warnings.set(warning, detail));
  let pruneTimer: NodeJS.Timeout | undefined;

  function prune(): void {
    pruneTimer = keeper.prune() ? setTimeout(prune, PRUNE_PAUSE_MS) : undefined;
  }

  function tellWarnings(): Promise<unknown> {
    const told = [...warnings].map(([warning, detail]) => tell({ warning, detail }));
    warnings.clear();
    return Promise.all(told);
  }

  const ticker = setInterval(() => {
    keeper.catchUp();
    const usage = keeper.measure();
    if (usage) void tell({ usage });
    void tellWarnings();
    if (!pruneTimer) prune();
  }, TICK_MS);

  process.on('message', (request: AuditRequest) => {
    if (request !== 'close') {
      keeper.write(request);
      void tell({ writtenSeq: request.lastSeq });
      return;
    }
    clearInterval(ticker);
    clearTimeout(pruneTimer);
    keeper.close();
    lock.close();
    void tellWarnings().then(() => process.exit());
  });
  return keeper.bootId;
}

// The station stops this process after its last verdict. If it dies instead, the boot stays unclean.
process.on('SIGTERM', () => undefined);
process.on('disconnect', () => process.exit());
try {
  loadSqlite();
  void tell({ bootId: serve(JSON.parse(process.argv[2]) as AuditSetup) });
} catch (error) {
  await tell({ refusal: (error as Error).message });
  process.exit();
}
