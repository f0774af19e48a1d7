import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { jsonLines, runCli, startCli } from '../../support/cli.js';
import { boxOf, overlaps } from '../../support/frames.js';
import { plugUsbCamera, requireGuest } from '../../support/guest.js';
import { startMosquitto } from '../../support/mosquitto.js';
import { scratchFolder } from '../../support/scratch.js';
import { subscribe } from '../../support/subscriber.js';
import { waitFor } from '../../support/wait.js';

requireGuest();

// What `makeFilms` made outside the guest.
const folder = process.argv[2];
const { size, crack, jpegs } = JSON.parse(readFileSync(join(folder, 'films.json')));
const takes = (name) => jpegs[name].map((path) => readFileSync(path));

test('the daemon waits for an MJPEG camera, and passes only its whole pictures of good material', async (t) => {
  const source = { type: 'v4l2', device: '/dev/video2', ...size, format: 'MJPG' };
  const { url } = await startMosquitto(t);
  const heard = await subscribe(t, url, 'line1');
  const configPath = join(scratchFolder(), 'station.yaml');
  const settings = { station: 'line1', recipes_dir: folder, recipe: 'plain', console: { enabled: false } };
  writeFileSync(configPath, JSON.stringify({ ...settings, deadline_ms: 60_000, source, mqtt: { url } }));

  const daemon = startCli(t, ['run', '--config', configPath]);
  await heard.first('state', ({ state, reason }) => state === 'fault' && reason === 'no_camera');
  await daemon.said(/Waiting for the camera: \/dev\/video2 does not exist/);

  /** Plays until `count` verdicts give `reason`, and unplugs. Gives the verdicts on the frames that came. */
  async function play(buffers, reason, count = 1) {
    const since = heard.verdict.length;
    const camera = plugUsbCamera(t, source, buffers);
    const matching = () => heard.verdict.slice(since).filter((verdict) => verdict.reason === reason);
    const { seq: last } = await waitFor(reason, () => matching()[count - 1]);
    await camera.unplug();
    await heard.first('verdict', (verdict) => verdict.seq > last && verdict.reason === 'no_camera');
    return heard.verdict.slice(since).filter(({ verdict }) => verdict !== 'error');
  }
  const passes = await play(takes('good'), 'ok');
  const truncated = takes('good').map((jpeg) => jpeg.subarray(0, Math.floor(0.9 * jpeg.length)));
  assert.deepEqual(await play(truncated, 'corrupt_frame', 11), []);
  passes.push(...(await play(takes('good'), 'ok')));
  const rejects = await play(takes('cracked'), 'defect');
  assert.equal((await daemon.stop()).code, 0);

  for (const { verdict, ok } of passes) assert.deepEqual([verdict, ok], ['pass', true]);
  for (const { verdict, ok } of rejects) assert.deepEqual([verdict, ok], ['reject', false]);
  assert.deepEqual(await heard.first('reject', ({ verdict }) => verdict === 'reject'), rejects[0]);

  const records = jsonLines((await runCli(['audit', 'list', '--json', '--config', configPath])).stdout);
  const logged = (verdict) => records.find(({ seq }) => seq === verdict.seq);
  for (const verdict of [...passes, ...rejects]) {
    assert.deepEqual(logged(verdict), { ...logged(verdict), ...verdict, delivery: 'delivered' });
  }
  assert.ok(overlaps(boxOf(rejects[0]), crack), 'the defect is where the crack is');
});
