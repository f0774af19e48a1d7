// The time and memory of training from files, each run in a process of its own on one core.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { surface, writeFrames } from '../../test/support/frames.js';
import { scratchFolder } from '../../test/support/scratch.js';
import { atMost } from '../targets.js';

const CHILD = fileURLToPath(new URL('train-once.js', import.meta.url));
/** The garbage collector's timing alone moves the peak; keeping the frames would add 280 MB. */
const MOST_GROWTH = 1.15;

export async function training() {
  const folder = await writeFrames(scratchFolder(), 1000, (seed) =>
    surface(seed, { width: 640, height: 480 }),
  );
  const [, core] = /Cpus_allowed_list:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'));
  const [few, many] = ['100', '1000'].map((frames) => ({
    frames,
    ...JSON.parse(execFileSync('taskset', ['-c', core, process.execPath, CHILD, folder, frames])),
  }));
  const seconds = (value) => `${value.toFixed(1)} s`;
  return {
    table: [
      ['training frames, 640x480', 'elapsed', 'processor', 'peak memory'],
      ...[few, many].map((run) => [
        run.frames,
        seconds(run.elapsedS),
        seconds(run.processorS),
        `${run.peakMb.toFixed(0)} MB`,
      ]),
    ],
    targets: [
      atMost('training on 100 frames, one core', few.elapsedS, 20, seconds),
      atMost('its peak memory', few.peakMb, 300, (mb) => `${mb.toFixed(0)} MB`),
      atMost('peak memory, 1,000 frames over 100', many.peakMb / few.peakMb, MOST_GROWTH, (ratio) =>
        ratio.toFixed(2),
      ),
    ],
  };
}
