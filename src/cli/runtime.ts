import { readdirSync } from 'node:fs';
import { access } from 'node:fs/promises';
import { getPriority, setPriority } from 'node:os';
import { setFlagsFromString } from 'node:v8';

const BACKGROUND_NICENESS = 10;

let nodeThreads: number[] = [];

/** Suits Node to a stream of frames. Call it before the station's modules load, and before it has threads. */
export async function tuneForFrames(): Promise<void> {
  // Frames lie outside V8's heap, so they hardly fill its young generation, and would each wait for a full
  // collection. These start a minor one at 4% full, and leave room above the old generation.
  for (const flag of ['--minor-gc-task-trigger=4', '--heap-growing-percent=100']) setFlagsFromString(flag);

  // Any file operation starts the last of Node's own threads.
  await access('/');
  nodeThreads = readdirSync('/proc/self/task')
    .map(Number)
    .filter((thread) => thread !== process.pid);
}

/**
 * Node's own threads collect, compile and encode pictures; all that can wait for a verdict. Call it only once the
 * station has started: they also read its modules, which on a busy computer would then take seconds.
 */
export function putVerdictsFirst(): void {
  const priority = Math.min(getPriority() + BACKGROUND_NICENESS, 19);
  for (const thread of nodeThreads) setPriority(thread, priority);
}
