import { readdirSync } from 'node:fs';
import { access } from 'node:fs/promises';
import { getPriority, setPriority } from 'node:os';
import { setFlagsFromString } from 'node:v8';

const BACKGROUND_NICENESS = 10;

/** Suits Node to a stream of frames. Call it before the station's modules load, and before it has threads. */
export async function tuneForFrames(): Promise<void> {
  // A small young generation is collected often, which frees dead frames. Room above the old one keeps full
  // collections rare.
  for (const flag of ['--semi-space-growth-factor=1', '--heap-growing-percent=100']) setFlagsFromString(flag);

  // Node's own threads collect, compile and encode pictures; all that can wait for a verdict. Any file
  // operation starts the last of them.
  await access('/');
  const priority = Math.min(getPriority() + BACKGROUND_NICENESS, 19);
  for (const thread of readdirSync('/proc/self/task').map(Number)) {
    if (thread !== process.pid) setPriority(thread, priority);
  }
}
