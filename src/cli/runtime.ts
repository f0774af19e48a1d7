import { readdirSync } from 'node:fs';
import { access } from 'node:fs/promises';
import { getPriority, setPriority } from 'node:os';
import { setFlagsFromString } from 'node:v8';

const BACKGROUND_NICENESS = 10;

/** Suits Node to a stream of frames. Call it before the station's modules load, and before it has threads. */
export async function tuneForFrames(): Promise<void> {
  // Frames lie outside V8's heap, so they hardly fill its young generation, and would each wait for a full
  // collection. These start a minor one at 4% full, and leave room above the old generation.
  for (const flag of ['--minor-gc-task-trigger=4', '--heap-growing-percent=100']) setFlagsFromString(flag);

  // Node's own threads collect, compile and encode pictures; all that can wait for a verdict. Any file
  // operation starts the last of them.
  await access('/');
  const priority = Math.min(getPriority() + BACKGROUND_NICENESS, 19);
  for (const thread of readdirSync('/proc/self/task').map(Number)) {
    if (thread !== process.pid) setPriority(thread, priority);
  }
}
