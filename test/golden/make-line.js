// The top of a release's folder: a recipe of each method, and a continuous station that has run twice.
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startConsole } from '../support/console.js';
import { greyFrame, mapPixels, surface, writeFrames } from '../support/frames.js';
import { startMosquitto } from '../support/mosquitto.js';
import { subscribe } from '../support/subscriber.js';
import { waitFor } from '../support/wait.js';
import { blurred, cracked, granite, holed, SIZE, speckled, weave } from './material.js';
import { copyData, flawline, SIGNED, storeVerdicts } from './storing.js';

function tinted(seed, isStained = () => false) {
  const tint = (at) => (isStained(at % 96, Math.floor(at / 96)) ? [0.85, 1.02, 0.9] : [1.1, 0.92, 0.75]);
  const samples = [...weave(seed).pixels].flatMap((level, at) => tint(at).map((gain) => gain * level));
  return { ...SIZE, channels: 3, pixels: Uint8Array.from(samples, (sample) => Math.min(sample, 255)) };
}

function tile(seed, isMissing = () => false) {
  return mapPixels(surface(seed, { width: 168, height: 136 }), (level, x, y) => {
    const [u, v] = [x - 18 - (seed % 7), y - 14 - (seed % 5)];
    return u >= 0 && u < 128 && v >= 0 && v < 104 && !isMissing(u, v) ? level : 22 + (level % 4);
  });
}

const TEST_FRAMES = {
  grey: [
    ...[weave(100), cracked(weave(101)), speckled(weave(102)), holed(weave(103)), blurred(weave(104))],
    ...[granite(105), weave(106, { exposure: 0.2 }), weave(107, { exposure: 3 }), weave(108, { width: 80 })],
  ],
  colour: [tinted(100), tinted(101, (x, y) => Math.hypot(x - 40, y - 40) < 9), tinted(102, () => true)],
  tile: [
    ...[tile(100), cracked(tile(101)), tile(102, (u, v) => u + v < 24), tile(103, (u) => u > 60)],
    ...[tile(104, () => true), mapPixels(tile(105), () => 2), mapPixels(tile(106), () => 255)],
  ],
};

const TRAINING_FRAMES = {
  grey: weave,
  colour: tinted,
  tile,
  granite,
  dark: (seed) => greyFrame(96, 72, (x, y) => 4 + ((x * y + seed) % 3)),
  flat: (seed) => greyFrame(96, 72, (x, y) => (x === 9 && y === 9 ? 5 : 130 - x / 8 + (seed % 2))),
};

/** The arguments of `train` for each recipe. The first also names its test frames. */
const RECIPES = {
  weave: 'grey --false-reject-rate 0.001',
  colour: 'colour --mm-per-px 0.25',
  edge: 'tile',
  area: 'grey --method eigenfilter --window 16 --area 8,8,80,56',
  moments: 'grey --method eigenfilter --features moments --window-tail 1e-30 --min-defect-px 40',
  cooccurrence: 'grey --method eigenfilter --features cooccurrence',
  corrected: 'grey --method anisotropy --dark dark --flat flat',
  parzen: 'grey granite --method anisotropy --density parzen --sigmas 12,6',
};

async function storeRecipes(golden, scratch) {
  for (const [name, make] of Object.entries(TRAINING_FRAMES))
    await writeFrames(join(scratch, name), 30, make);
  for (const [name, frames] of Object.entries(TEST_FRAMES))
    await writeFrames(join(golden, 'frames', name), frames.length, (index) => frames[index]);
  for (const [name, args] of Object.entries(RECIPES))
    await flawline(`train ${args} -o ${join(golden, 'recipes', name)}.recipe`, scratch);
}

/** Two runs of a station: the first is killed, which leaves a gap. */
async function storeDataFolder(t, golden, scratch) {
  const { url } = await startMosquitto(t);
  const heard = await subscribe(t, url, 'line1');
  const film = [0, 1, 2, 6].map((index) => TEST_FRAMES.grey[index]);
  await writeFrames(join(scratch, 'film'), film.length, (index) => film[index]);
  const configPath = join(scratch, 'station.yaml');
  const source = { type: 'folder', path: 'film' };
  const settings = { station: 'line1', recipe: 'weave', recipes_dir: join(golden, 'recipes'), source };
  writeFileSync(configPath, JSON.stringify({ ...settings, mqtt: { url }, console: { port: 0 } }));
  const play = async (bootId) => {
    const daemon = await startConsole(t, configPath);
    await heard.first('state', ({ boot_id, state }) => boot_id === bootId && state === 'idle');
    await waitFor('a picture', async () => (await daemon.get(`parts/${bootId}-4`)).kept);
    return daemon;
  };

  const first = await play(1);
  await first.post('parts/1-2/mark', { kind: 'defect', ...SIGNED });
  await first.post('parts/1-3/mark', { kind: 'good', ...SIGNED });
  const { id } = await first.post('propose', { kind: 'learn' });
  assert.equal((await first.post('activate', { id, override: true, ...SIGNED })).status, 200);
  await heard.request('lot', { lot: 'Löt 7', by: 'MES' });
  await waitFor('its event', async () => (await first.get('history')).changes.length === 4);
  await first.stop('SIGKILL');

  const second = await play(2);
  await heard.request('recipe', { recipe: 'area' });
  const tried = await second.post('propose', { kind: 'stored', name: 'corrected' });
  await second.post('activate', { id: tried.id, ...SIGNED });
  await heard.request('pause');
  await second.stop();
  copyData(scratch, golden);
  writeFileSync(
    join(golden, 'station.yaml'),
    'station: line1\nrecipe: weave\nsource: { type: folder, path: frames/grey }\n',
  );
}

async function storeResults(golden, scratch) {
  const expect = async (name, args, cwd) =>
    writeFileSync(join(golden, 'expected', name), await flawline(args, cwd));
  for (const [name, args] of Object.entries(RECIPES)) await storeVerdicts(golden, name, args.split(' ')[0]);
  await expect('audit-list.jsonl', 'audit list --json --events -c station.yaml', scratch);
  await expect('audit-export.csv', 'audit export -c station.yaml', scratch);
}

export async function makeLine(t, golden, scratch) {
  mkdirSync(join(golden, 'recipes'));
  await storeRecipes(golden, scratch);
  await storeDataFolder(t, golden, scratch);
  await storeResults(golden, scratch);
}
