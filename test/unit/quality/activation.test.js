import assert from 'node:assert/strict';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pino } from 'pino';
import { RecipeChanges } from '#dist/quality/recipe-changes.js';
import { Controls } from '#dist/station/controls.js';
import { Status } from '#dist/station/status.js';
import { writeRecipes } from '../../support/recipes.js';
import { scratchFolder } from '../../support/scratch.js';

const OPERATOR = { by: 'console:Operator 1', why: 'a test' };
const LINE = { by: 'mqtt', why: null };

/** A station that runs oak, with a tried change to ash. `whileStoring` is called once that has begun to store. */
async function proposed(whileStoring = () => {}) {
  const folder = scratchFolder();
  const config = { data_dir: folder, recipes_dir: folder };
  const { oak } = await writeRecipes(folder, ['oak', 'ash', 'elm']);
  const events = [];
  const changed = (_, { recipe, by }) => events.push(`${recipe} by ${by}`);
  const status = new Status(pino({ enabled: false }));
  const boot = () => new Controls({ config, configured: oak, status, prepare: async () => {}, changed });
  const controls = boot();
  const station = {
    recipe: () => controls.recipe,
    misfit: () => undefined,
    isBusy: () => false,
    keepRecent: async () => {},
    activateVersion: (name, store) =>
      controls.activateVersion(name, () => {
        const stored = store();
        whileStoring(controls);
        return stored;
      }),
  };
  const learnt = { model: { ...oak.model, threshold: 50 }, count: 1, lostSensitivity: 0.4 };
  const teaching = { model: learnt.model, version: 1, end: async () => {} };
  const changes = new RecipeChanges(config, station, teaching, {
    run: async () => ({ lost_defects: 0, ...learnt }),
  });
  const { id } = await changes.propose({ kind: 'stored', name: 'ash' });
  /** The active recipe, that after a restart, and the logged changes. */
  async function outcome() {
    await controls.idle;
    const restarted = boot();
    await restarted.restore();
    return [controls.recipe.name, restarted.recipe.name, ...events];
  }
  return {
    folder,
    controls,
    changes,
    teaching,
    outcome,
    activate: () => changes.activate(id, false, OPERATOR),
  };
}

test('a request from the line that is still loading outdates a trial, and nothing is stored', async () => {
  const { folder, controls, activate, outcome } = await proposed();
  controls.changeRecipe('elm', LINE);
  await assert.rejects(activate(), /Try it again/);
  assert.deepEqual(await outcome(), ['elm', 'elm', 'elm by mqtt']);
  assert.equal(existsSync(join(folder, 'versions')), false);
});

test('one that comes while the version is being stored holds at once, and the log tells of both', async () => {
  const { controls, activate, outcome } = await proposed((busy) => busy.changeRecipe('elm', LINE));
  await activate();
  assert.equal(controls.loading.placeholder.name, 'elm', 'parts wait for elm, and none is judged by ash');
  assert.deepEqual(await outcome(), ['elm', 'elm', `ash by ${OPERATOR.by}`, 'elm by mqtt']);
});

test('a proposal is activated once, and no part waits for it', async () => {
  const { activate, outcome } = await proposed(({ loading }) => assert.equal(loading, undefined));
  const results = await Promise.allSettled([activate(), activate()]);
  assert.deepEqual(
    results.map(({ status }) => status),
    ['fulfilled', 'rejected'],
  );
  assert.deepEqual(await outcome(), ['ash', 'ash', `ash by ${OPERATOR.by}`]);
});

test('if the version cannot be stored, the old recipe goes on', async () => {
  const { folder, activate, outcome } = await proposed();
  writeFileSync(join(folder, 'versions'), 'a file in place of the folder');
  await assert.rejects(activate(), /ENOTDIR/);
  assert.deepEqual(await outcome(), ['oak', 'oak']);
});

test('learning that costs much sensitivity needs an override', async () => {
  const { changes, controls } = await proposed();
  const { id, lost_sensitivity } = await changes.propose({ kind: 'learn' });
  assert.equal(lost_sensitivity, 0.4);
  await assert.rejects(changes.activate(id, false, OPERATOR), /much less sensitive/);
  await changes.activate(id, true, OPERATOR);
  assert.equal(controls.recipe.model.threshold, 50);
});

test('a newly taught recipe needs an override only if it is not fit to use', async () => {
  const { changes, controls, teaching } = await proposed();
  const activate = async (name, override) =>
    changes.activate((await changes.propose({ kind: 'taught', name })).id, override, OPERATOR);
  await activate('fit', false);
  teaching.objection = 'Not fit to use.';
  await assert.rejects(activate('unfit', false), /not fit to use/);
  assert.equal(controls.recipe.name, 'fit');
  await activate('unfit', true);
  assert.equal(controls.recipe.name, 'unfit');
});
