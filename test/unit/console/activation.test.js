import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { Changes } from '#dist/quality/recipe-changes.js';
import { writeRecipe } from '#dist/recipes/recipe.js';
import { scratchFolder } from '../../support/scratch.js';

const SIGNED = { by: 'Operator 1', why: 'a test' };

/** A station that runs oak, with a tried change to ash. */
async function proposed() {
  const folder = scratchFolder();
  const oak = await writeRecipe(join(folder, 'oak.recipe'), { name: 'oak' });
  await writeRecipe(join(folder, 'ash.recipe'), { name: 'ash' });
  const line = { wanted: 'oak', events: [] };
  const plant = {
    recipe: () => oak,
    wantedRecipe: () => line.wanted,
    changeRecipe: async (name) => (line.wanted = name),
    keepRecent: async () => {},
    recordEvent: (kind, { recipe, by }) => line.events.push([kind, recipe, by]),
  };
  const workshop = { run: async () => ({ lost_defects: 0 }) };
  const changes = new Changes({ data_dir: folder, recipes_dir: folder }, plant, undefined, workshop);
  const { id } = await changes.propose({ kind: 'stored', name: 'ash' });
  return { line, activate: () => changes.activate(id, false, SIGNED) };
}

test('a request from the line that is still loading outdates a trial', async () => {
  const { line, activate } = await proposed();
  line.wanted = 'elm';
  await assert.rejects(activate(), /Try it again/);
  assert.deepEqual(line, { wanted: 'elm', events: [] });
});

test('one that comes while the new version is being stored holds, and the log tells of that version', async () => {
  const { line, activate } = await proposed();
  const activation = activate();
  line.wanted = 'elm';
  await assert.rejects(activation, /Stored ash, version 1, but did not activate it/);
  assert.deepEqual(line, { wanted: 'elm', events: [['recipe_stored', 'ash', SIGNED.by]] });
});

test('one for the same recipe is no obstacle', async () => {
  const { line, activate } = await proposed();
  const activation = activate();
  line.wanted = 'ash';
  await activation;
  assert.deepEqual(line, { wanted: 'ash', events: [] });
});
