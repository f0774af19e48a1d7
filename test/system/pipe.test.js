import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { parse, stringify } from 'yaml';
import { readImage } from '#dist/imaging/files/read.js';
import { startCli } from '../support/cli.js';
import { startMosquitto } from '../support/mosquitto.js';
import { isRunning, pipeCamera } from '../support/pipes.js';
import { stationFiles } from '../support/station-files.js';
import { subscribe } from '../support/subscriber.js';
import { waitFor } from '../support/wait.js';

test('a paused daemon on a pipe passes no old frame, and a killed one leaves no command behind', async (t) => {
  const { url } = await startMosquitto(t);
  const heard = await subscribe(t, url, 'line1');
  const { folder, configPath, cracked } = await stationFiles({ mqtt: { url } });
  const good = await readImage(join(folder, 'frames/1.png'));
  const camera = pipeCamera(good.pixels, { width: good.width, height: good.height, fps: 10, jitter_ms: 100 });
  writeFileSync(configPath, stringify({ ...parse(readFileSync(configPath, 'utf8')), source: camera.source }));
  const daemon = startCli(t, ['run', '--config', configPath]);

  // A short pause is told by the frames' cadence, and a long one by the clock.
  for (const pauseMs of [400, 2000]) {
    const since = heard.verdict.length;
    camera.show(good.pixels);
    const { seq } = await waitFor('a pass', () => heard.verdict.slice(since).find(({ ok }) => ok));
    process.kill(daemon.pid, 'SIGSTOP');
    await sleep(pauseMs);
    // The backlog shows good material, but what is now under the camera is cracked.
    camera.show(cracked.pixels);
    const crackedAt = Date.now();
    await sleep(300);
    process.kill(daemon.pid, 'SIGCONT');

    await heard.first('verdict', (verdict) => verdict.seq > seq && verdict.reason === 'defect');
    const after = heard.verdict.filter((verdict) => verdict.seq > seq);
    assert.deepEqual(
      after.filter(({ ok, captured_at }) => ok && captured_at > crackedAt - pauseMs),
      [],
    );
    assert.ok(
      after.some(({ reason }) => reason === 'frame_dropped'),
      'the unseen material is reported',
    );
  }

  // Stopped, the command cannot notice that its reader is gone.
  const pid = camera.pid();
  process.kill(pid, 'SIGSTOP');
  await daemon.stop('SIGKILL');
  await waitFor('the command to end', () => !isRunning(pid));
});
