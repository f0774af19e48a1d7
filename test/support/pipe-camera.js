// usage: node pipe-camera.js SETTINGS_FILE
// A camera's command that never drops a frame: what it cannot write in time, it writes later.
// The settings are JSON: `fps`, and `scenes`, each a `file` of one raw frame and the `sinceMs` from which it is
// in view. They are read anew for each frame. A frame's first 48 bytes carry the time of its capture.
import { readFileSync, writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { monotonicMs } from '#dist/platform/clock.js';

for (let takenMs = monotonicMs(); ;) {
  await sleep(Math.max(0, takenMs - monotonicMs()));
  const { fps, scenes } = JSON.parse(readFileSync(process.argv[2]));
  const frame = readFileSync(scenes.findLast(({ sinceMs = 0 }) => sinceMs <= takenMs).file);
  // In the lowest bits, where it passes for noise.
  [...Math.round(takenMs).toString(2).padStart(48, '0')].forEach(
    (bit, at) => (frame[at] = (frame[at] & ~1) | bit),
  );
  writeSync(1, frame);
  takenMs += 1000 / fps;
}
