import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { createRecipe, parseRecipe, readRecipe, writeRecipe } from '#dist/recipes/recipe.js';
import { recipePath } from '#dist/recipes/store.js';
import { frameSet, surface } from '../../support/frames.js';
import { scratchFolder } from '../../support/scratch.js';
import { train } from '../../support/training.js';

const { model } = await train(frameSet(10, surface));
const path = join(scratchFolder(), 'linen.recipe');
const written = await writeRecipe(path, model);
const text = written.bytes.toString();

test('a recipe comes back whole, and the same frames give the same hash', async () => {
  const read = await readRecipe(path);
  assert.deepEqual(
    [read.name, read.hash, read.model],
    ['linen', written.hash, JSON.parse(JSON.stringify(model))],
  );
  assert.equal((await writeRecipe(path, (await train(frameSet(10, surface))).model)).hash, written.hash);
});

test('a recipe that an editor has reformatted keeps its hash', () => {
  const saved = `\ufeff${JSON.stringify(JSON.parse(text), null, 2).replaceAll('\n', '\r\n')}`;
  assert.equal(parseRecipe('linen', Buffer.from(saved)).hash, written.hash);
});

test('a recipe that is cut short, changed or from a later release is refused', () => {
  const parse = (changed) => () => parseRecipe('linen', Buffer.from(changed));
  assert.throws(parse(text.slice(0, 500)), /linen is damaged/);
  assert.throws(parse(text.replace('"threshold":', '"threshold":9')), /checksum does not match/);
  assert.throws(parse(text.replace(/"version":\d+/, '"version":99')), /format 99.*Upgrade/);
});

test('a model that does not suit the schema is refused, though its checksum fits', () => {
  const changes = [{ threshold: null }, { layers: [] }, { rules: {} }, { unknown: 1 }, { method: 'other' }];
  // The last has the channels of another method.
  for (const change of [...changes, { method: 'anisotropy' }])
    assert.throws(
      () => createRecipe('linen', { ...model, ...change }),
      /linen is damaged/,
      JSON.stringify(change),
    );
});

test('a name cannot lead out of the recipes folder', () => {
  assert.equal(recipePath('/r', 'Chêne clair 2.1'), '/r/Chêne clair 2.1.recipe');
  for (const name of ['', '..', '../oak', 'a/b', '/etc/oak', 'a\0b', 'a\nb', 'x'.repeat(65)]) {
    assert.throws(() => recipePath('/r', name), /no recipe name/);
  }
});
