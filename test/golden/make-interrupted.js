// A station as a power cut leaves it: in the middle of teaching, with its newest records only in the log's WAL.
// It has also set a damaged log aside, and has a recipe that was taught at the console, with its camera's controls.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeFrames } from '../support/frames.js';
import { askCommand } from '../support/golden.js';
import { waitFor } from '../support/wait.js';
import { cracked, SIZE, weave } from './material.js';
import {
  activate,
  granted,
  SIGNED,
  stationIn,
  storeCommands,
  storeStation,
  storeVerdicts,
} from './storing.js';

const CAMERA = 'while :; do for frame in raw/*; do cat $frame || exit; sleep 0.1; done; done';

export async function makeInterrupted(t, golden, scratch) {
  for (const name of ['raw', 'data']) mkdirSync(join(scratch, name));
  for (let seed = 0; seed < 60; seed++) writeFileSync(join(scratch, `raw/${seed}`), weave(seed).pixels);
  const source = {
    ...{ type: 'pipe', command: ['sh', '-c', CAMERA, '{gain}'], controls: { gain: 4 } },
    ...{ ...SIZE, format: 'GREY', fps: 10, jitter_ms: 1000 },
  };
  const { start } = await stationIn(t, scratch, { source, audit: { pictures_per_minute: 0 } });
  await (await start()).stop();
  writeFileSync(join(scratch, 'data/audit.db'), 'This was a log.');

  const daemon = await start();
  const { get, post } = daemon;
  const teaching = async () => (await get('live')).teaching;
  async function record(count) {
    await granted(post('teaching/start', SIGNED));
    await granted(post('teaching/record', { kind: 'good', count }));
    await waitFor('the frames', async () => (await teaching()).frames.good === count);
  }
  await record(30);
  await granted(post('teaching/train', { rate: 0.01, method: 'eigenfilter' }));
  await waitFor('the training', async () => !(await teaching()).training);
  await activate(daemon, { kind: 'taught', name: 'taught' });
  await record(1);
  await waitFor('its event', async () => (await get('history')).changes[0].what === 'Teaching began.');

  // Stopped and not killed, since the log's own process would then tidy up.
  process.kill(daemon.pid, 'SIGSTOP');
  let logged;
  const count = async () => (await askCommand(scratch, 'audit list --events')).length;
  await waitFor('the log to rest', async () => logged === (logged = await count()));
  storeStation(scratch, golden, {});
  await storeCommands(golden, scratch, ['audit list --events']);

  const frames = [weave(100), cracked(weave(101))];
  await writeFrames(join(golden, 'frames/grey'), frames.length, (index) => frames[index]);
  await storeVerdicts(golden, 'taught', 'grey');
}
