import { setImmediate as nextTurn } from 'node:timers/promises';
import { progress } from './progress.js';

export const EXIT_ERROR = 2;
/** What a shell reports for SIGINT and SIGPIPE. Neither can be taken for "all passed". */
const EXIT_INTERRUPTED = 130;
const EXIT_CLOSED_PIPE = 141;
const HEED_EVERY_MS = 100;

function interrupt(): void {
  progress.end();
  // Files are written under another name and then renamed; write-file-atomic removes its own at exit.
  process.exit(EXIT_INTERRUPTED);
}

export function exitOnCtrlC(): void {
  process.on('SIGINT', interrupt);
}

/** For a command that has nothing to tidy, and may not return to the event loop for long. */
export function leaveCtrlCToTheSystem(): void {
  process.off('SIGINT', interrupt);
}

let heededMs = 0;

/** Lets a busy loop hear a signal. */
export async function heedCtrlC(): Promise<void> {
  if (performance.now() - heededMs < HEED_EVERY_MS) return;
  await nextTurn();
  heededMs = performance.now();
}

export function exitOnClosedOutput(): void {
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    progress.end();
    // A reader such as `head` has seen enough.
    if (error.code === 'EPIPE') process.exit(EXIT_CLOSED_PIPE);
    console.error(`flawline: Cannot write the output: ${error.message}`);
    process.exit(EXIT_ERROR);
  });
}
