import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pino } from 'pino';
import { Controls } from '#dist/station/controls.js';
import { Status } from '#dist/station/status.js';
import { writeRecipes } from '../../support/recipes.js';
import { scratchFolder } from '../../support/scratch.js';

const ACTOR = { by: 'shift lead', why: 'new order' };

/** `boot` starts a station on the same folders again, with the recipe that its configuration names. */
async function site() {
  const folder = scratchFolder();
  const config = { data_dir: folder, recipes_dir: join(folder, 'recipes') };
  mkdirSync(config.recipes_dir);
  const recipes = await writeRecipes(config.recipes_dir, ['oak', 'ash', 'elm', 'unusable', '../outside']);
  writeFileSync(join(config.recipes_dir, 'damaged.recipe'), '{');
  const events = [];
  async function boot(name = 'oak') {
    const status = new Status(pino({ enabled: false }));
    const controls = new Controls({
      config,
      configured: recipes[name],
      status,
      prepare: async (recipe) => assert.notEqual(recipe.name, 'unusable', 'no such detector'),
      changed: (...event) => events.push(event),
    });
    await controls.restore();
    return Object.assign(controls, { shown: () => status.condition });
  }
  return { boot, events, recipes, settingsPath: join(folder, 'settings.json') };
}

test('recipe, lot and pause are recorded with who and why, and outlast a restart', async () => {
  const { boot, events, recipes } = await site();
  const controls = await boot();
  await Promise.all([
    controls.changeRecipe('ash', ACTOR),
    controls.setLot('007', ACTOR),
    controls.setPaused(true, ACTOR),
  ]);
  await controls.setLot('007', ACTOR);
  const { ash, oak } = recipes;
  assert.deepEqual(events, [
    ['lot', { lot: '007', previous: null, ...ACTOR }],
    ['pause', ACTOR],
    [
      'recipe',
      {
        recipe: 'ash',
        recipe_hash: ash.hash,
        previous: 'oak',
        previous_hash: oak.hash,
        error: null,
        ...ACTOR,
      },
    ],
  ]);
  const restarted = await boot();
  assert.deepEqual(
    [restarted.recipe.hash, restarted.lot, restarted.shown().reason],
    [ash.hash, '007', 'paused'],
  );
});

test('an edit of the configuration overrules an older request, for good', async () => {
  const { boot } = await site();
  await (await boot()).changeRecipe('ash', ACTOR);
  assert.equal((await boot('elm')).recipe.name, 'elm');
  assert.equal((await boot('oak')).recipe.name, 'oak');
});

test('of changes that overlap, the last one holds', async () => {
  const { boot } = await site();
  const controls = await boot();
  await Promise.allSettled(['ash', 'absent', 'elm'].map((name) => controls.changeRecipe(name, ACTOR)));
  assert.deepEqual(
    [controls.recipe.name, controls.loading, (await boot()).recipe.name],
    ['elm', undefined, 'elm'],
  );
});

for (const [name, cause] of [
  ['absent', /Cannot read/],
  ['damaged', /is damaged/],
  ['unusable', /no such detector/],
  ...['../outside', 'x/../oak', '..\\outside', '/oak', 'oak\0'].map((path) => [path, /no recipe name/]),
]) {
  test(`a change to ${JSON.stringify(name)} fails and leaves no recipe, also after a restart`, async () => {
    const { boot, recipes } = await site();
    const controls = await boot();
    await assert.rejects(controls.changeRecipe(name, ACTOR), cause);
    const restarted = await boot();
    for (const { recipe, shown } of [controls, restarted]) {
      assert.deepEqual([recipe.model, shown().state, shown().reason], [undefined, 'fault', 'no_recipe']);
    }
    await restarted.changeRecipe('oak', ACTOR);
    assert.deepEqual([restarted.recipe, restarted.shown().reason], [recipes.oak, null]);
  });
}

test('unreadable settings bring no recipe back, and settings that cannot be kept allow no change', async () => {
  const damaged = await site();
  writeFileSync(damaged.settingsPath, '');
  assert.match((await damaged.boot()).recipe.problem, /unreadable/);

  const blocked = await site();
  const controls = await blocked.boot();
  mkdirSync(blocked.settingsPath);
  await assert.rejects(controls.changeRecipe('ash', ACTOR), /cannot be kept/);
  assert.deepEqual([controls.recipe.model, controls.shown().warnings], [undefined, ['settings_not_kept']]);
});
