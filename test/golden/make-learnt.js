// Recipes with what plain training on weave leaves out: known defects, false rejects, depths and sizes.
import assert from 'node:assert/strict';
import { copyFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { readRecipe } from '#dist/recipes/recipe.js';
import { paintCrack, paintSpot } from '#dist/simulator/surfaces.js';
import { sharpOf } from '../support/image-files.js';
import { waitFor } from '../support/wait.js';
import { cracked, granite, holed, speckled, weave } from './material.js';
import { activate, flawline, granted, SIGNED, stationIn, storeVerdicts } from './storing.js';

function changed(frame, paint, mark) {
  paint(frame, { x: 48, y: 36, ...mark });
  return frame;
}
const scratched = (seed, contrast) =>
  changed(granite(seed), paintCrack, { angleDeg: 23 * seed, lengthPx: 50, widthPx: 2, contrast });
const stained = (seed) => changed(granite(seed), paintSpot, { radiusPx: 10, contrast: 0.9 });
const deep = (frame, shift) => ({
  ...frame,
  pixels: Uint16Array.from(frame.pixels, (level, at) => (16 * level + (at % 16)) << shift),
});

/** The first is rejected, and then learnt as good. */
const GRANITE = [
  ...[stained(100), granite(101), cracked(granite(102)), holed(granite(103)), speckled(granite(104))],
  ...[-0.3, -0.4, -0.5, -0.6].map((contrast, index) => scratched(105 + index, contrast)),
];
const TEST_FRAMES = {
  granite: GRANITE,
  deep: [deep(weave(100), 0), deep(cracked(weave(101)), 0), deep(weave(102), 4)],
  sizes: [weave(100, { width: 104 }), cracked(weave(101, { width: 88 })), weave(102, { width: 240 })],
};
const TRAINING_FRAMES = {
  granite: [30, granite],
  scratched: [8, (seed) => scratched(200 + seed, -0.6)],
  low: [30, (seed) => deep(weave(seed), 0)],
  high: [30, (seed) => deep(weave(seed), 4)],
  sizes: [30, (seed) => weave(seed, { width: 88 + 8 * (seed % 3) })],
};

/** For each recipe: its test frames, and the command that makes it. */
const RECIPES = {
  defects: ['granite', 'train granite --defects scratched'],
  'low-bits': ['deep', 'train low --method eigenfilter'],
  'high-bits': ['deep', 'train high --method eigenfilter'],
  sizes: ['sizes', 'train sizes --method eigenfilter'],
};

/** As other programs write them. Flawline's own PNG files state their depth, which leaves a recipe none to learn. */
async function writeCameraFiles(folder, count, make) {
  mkdirSync(folder, { recursive: true });
  for (let index = 0; index < count; index++) await sharpOf(make(index)).toFile(join(folder, `${index}.png`));
}

/** Only a station learns a false reject. */
async function learnFalseReject(t, scratch) {
  copyFileSync(join(scratch, 'recipes/defects.recipe'), join(scratch, 'recipes/accepted.recipe'));
  await writeCameraFiles(join(scratch, 'film'), 1, () => GRANITE[0]);
  const { start } = await stationIn(t, scratch, { recipe: 'accepted' });
  const daemon = await start({ source: { type: 'folder', path: 'film' } });
  await waitFor('its picture', async () => (await daemon.get('parts/1-1')).kept);
  await granted(daemon.post('parts/1-1/mark', { kind: 'good', ...SIGNED }));
  await activate(daemon, { kind: 'learn' });
  await daemon.stop();
}

export async function makeLearnt(t, golden, scratch) {
  for (const folder of [golden, scratch]) mkdirSync(join(folder, 'recipes'));
  for (const [name, [count, make]] of Object.entries(TRAINING_FRAMES))
    await writeCameraFiles(join(scratch, name), count, make);
  for (const [name, frames] of Object.entries(TEST_FRAMES))
    await writeCameraFiles(join(golden, 'frames', name), frames.length, (index) => frames[index]);
  for (const [name, [, command]] of Object.entries(RECIPES))
    await flawline(`${command} -o recipes/${name}.recipe`, scratch);
  await learnFalseReject(t, scratch);

  for (const [name, [frames]] of Object.entries({ ...RECIPES, accepted: ['granite'] })) {
    copyFileSync(...[scratch, golden].map((folder) => join(folder, `recipes/${name}.recipe`)));
    await storeVerdicts(golden, name, frames);
  }
  const { model } = await readRecipe(join(golden, 'recipes/accepted.recipe'));
  assert.ok(
    model.memory.defects.length > 0 && model.memory.accepted.length > 0,
    'This build needs other material.',
  );
}
