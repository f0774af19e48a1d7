// The subfolders of the golden files, each with stored things that the plain station of golden.test.js lacks.
import assert from 'node:assert/strict';
import { appendFileSync, cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { readAccounts, setAccount } from '#dist/config/accounts.js';
import { readImage, withImage } from '#dist/imaging/files/read.js';
import { Inspector } from '#dist/inspection/inspector.js';
import { readRecipe } from '#dist/recipes/recipe.js';
import { runCli } from '../../support/cli.js';
import { startConsole } from '../../support/console.js';
import {
  askCommand,
  assertHolds,
  assertSameResults,
  GOLDEN,
  PASSWORDS,
  recipesIn,
  RELEASES,
  signIn,
} from '../../support/golden.js';
import { freePort } from '../../support/mosquitto.js';
import { scratchFolder } from '../../support/scratch.js';
import { waitFor } from '../../support/wait.js';

/** The first release's folder was made before there were any. */
const WITH_PARTS = RELEASES.filter((release) => release !== '1');

function copyOf(part) {
  const folder = scratchFolder();
  cpSync(part, folder, { recursive: true });
  return folder;
}

async function startStation(t, folder) {
  const configPath = join(folder, 'station.yaml');
  appendFileSync(configPath, `console: { port: 0 }\nmqtt: { url: 'mqtt://127.0.0.1:${await freePort()}' }`);
  return startConsole(t, configPath);
}

/** `name` is the file that has the questions, each with the answer of its own release. Gives today's answers. */
async function assertSameAnswers(part, name, ask) {
  const answers = {};
  for (const [question, then] of Object.entries(JSON.parse(readFileSync(`${part}/expected/${name}.json`))))
    assertHolds((answers[question] = await ask(question)), then, question);
  return answers;
}

const assertSameOutput = (part, folder) =>
  assertSameAnswers(part, 'commands', (command) => askCommand(folder, command));

async function assertPicture(response) {
  const bytes = Buffer.from(await response.arrayBuffer());
  assert.ok((await withImage(response.url, ({ frame }) => frame.width, bytes)) >= 16);
}

function testLearnt(part) {
  for (const file of recipesIn(part))
    test(`${file} keeps its hash and gives the same results`, () => assertSameResults(part, file));

  test('known defects, limits and the learnt false reject each decide one of those results', async () => {
    const [defects, limits, accepted] = await Promise.all(
      ['defects', 'limits', 'accepted'].map(
        async (name) => (await readRecipe(`${part}/recipes/${name}.recipe`)).model,
      ),
    );
    const names = readdirSync(`${part}/frames/granite`).sort();
    const frames = await Promise.all(names.map((name) => readImage(`${part}/frames/granite/${name}`)));
    function judge(model, field) {
      const inspector = new Inspector(model);
      return frames.map((frame) => inspector.inspect(frame)[field]);
    }
    assert.notDeepEqual(judge({ ...defects, knownDefects: undefined }, 'score'), judge(defects, 'score'));
    const unlimited = { ...limits, layers: limits.layers.map((layer) => ({ ...layer, limit: undefined })) };
    assert.deepEqual(
      [limits, unlimited, defects, accepted].map((model) => judge(model, 'verdict')[0]),
      ['reject', 'pass', 'reject', 'pass'],
    );
  });
}

function testStaffed(part) {
  async function assertRecordsOpen(engineer) {
    const answers = await assertSameAnswers(part, 'console', engineer.get);
    assert.deepEqual(
      answers.qualifications.list.map(({ form, passed }) => `${form} ${passed}`),
      ['check false', 'check true', 'qualification true'],
    );
    assertHolds(answers.agreement.counts, { caught: 1, missed: 1, falsely_rejected: 1, passed: 1 }, 'counts');
    const { parts } = answers['parts?show=marked'];
    assert.deepEqual(
      parts.map(({ part_id, mark }) => `${part_id} ${mark.kind}`),
      ['crack.png defect', 'Muster grün.png good', 'A2 defect'],
    );
    for (const { boot_id, seq } of parts)
      await assertPicture(await engineer.send(`parts/${boot_id}-${seq}/frame.png`));
    await assertPicture(await engineer.send('parts/1-4/frame.png'));

    const page = async (id) => (await engineer.send(`qualifications/${id}`)).text();
    for (const shown of [/Run by Qualität/, />passed</, /data:image/]) assert.match(await page(1), shown);
    assert.match(await page(2), /Run by Shift A/);
    for (const shown of [/samples that passed: 1 of 1/, /Faint crack/, /data:image/])
      assert.match(await page(3), shown);
  }

  test('named parts are listed, and a report adds up the summarised ones', async () => {
    const [named, [report]] = Object.values(await assertSameOutput(part, copyOf(part)));
    assert.deepEqual([named.map(({ part_id }) => part_id), report.parts], [['A1', 'A2', 'A3', 'A4'], 1004]);
  });

  test('accounts sign in with their roles, and find the marks, qualifications and failed check', async (t) => {
    const daemon = await startStation(t, copyOf(part));
    assert.equal((await daemon.get('live')).status, 401);
    assert.equal((await signIn(daemon, 'Shift A', PASSWORDS.Qualität)).status, 401);
    const [operator, engineer] = [await signIn(daemon, 'Shift A'), await signIn(daemon, 'Qualität')];
    assert.deepEqual((await operator.get('session')).account, { name: 'Shift A', role: 'operator' });
    assert.deepEqual((await engineer.get('session')).account, { name: 'Qualität', role: 'engineer' });
    await assertRecordsOpen(engineer);
    assertHolds(await operator.get('live'), { lot: 'L2', reason: 'check_failed' }, 'live');

    assert.equal((await operator.post('propose', { kind: 'back' })).status, 403);
    const trial = await engineer.post('propose', { kind: 'back' });
    assertHolds(trial, { known_defects: 2, lost_defects: 0 }, 'trial');
    await engineer.post('activate', { id: trial.id, why: 'a test' });
    assertHolds(await engineer.get('recipes'), { previous: { name: 'weave', version: 1 } }, 'recipes');
  });

  test('the backup restores all of that, with the accounts locked', async (t) => {
    const folder = scratchFolder();
    const { code, stderr } = await runCli(['restore', join(part, 'backup.tar.gz'), folder]);
    assert.equal(code, 0, stderr);
    await assertSameOutput(part, folder);
    assert.deepEqual(await readAccounts(join(folder, 'data')), [
      { name: 'Shift A', role: 'operator', hash: null },
      { name: 'Qualität', role: 'engineer', hash: null },
    ]);
    await setAccount(join(folder, 'data'), 'Qualität', 'engineer', PASSWORDS.Qualität);
    await assertRecordsOpen(await signIn(await startStation(t, folder), 'Qualität'));
  });
}

function testWeb(part) {
  test('rolls are reported with their reviews, and a station shows their pictures and goes on', async (t) => {
    const folder = copyOf(part);
    const answers = await assertSameOutput(part, folder);
    const [[ended], [running]] = [answers['roll report R17'], answers['roll report Rolle-ü18']];
    const defects = [
      { found_kind: 'spot', kind: 'hole', points: 4, reviewed_by: 'console:Operator 1' },
      { kind: 'crack', dismissed: true, points: 0, reviewed_why: 'A seam' },
      { kind: 'spot', points: 1, reviewed_by: null },
    ];
    assertHolds(ended, { grade: 'rejected', defects, gaps: [{ reason: 'too_fast' }] }, 'R17');

    const { url, post, stop } = await startStation(t, folder);
    const roll = `${url}api/rolls/${ended.roll_id}`;
    for (const { defect_id } of ended.defects)
      await assertPicture(await fetch(`${roll}/defects/${defect_id}/picture`));
    assertHolds(await (await fetch(`${roll}/report.json`)).json(), ended, 'R17');
    assert.match(await (await fetch(`${roll}/report.html`)).text(), /A seam/);

    assert.equal((await post('rolls', { roll: 'R19', by: 'Operator 1', why: 'a test' })).status, 200);
    assert.equal((await stop()).code, 0);
    const [resumed] = await askCommand(folder, 'roll report Rolle-ü18');
    assert.ok(running.ended_at === null && resumed.ended_at !== null);
    // Its length has grown by a gap for the time since, but nothing more was inspected.
    assertHolds(resumed, { inspected_m: running.inspected_m, defects: running.defects }, 'the running roll');
    const { details } = (await askCommand(folder, 'audit list --events')).findLast(
      ({ kind }) => kind === 'roll',
    );
    assertHolds(details, { roll: 'R19', previous: 'Rolle-ü18' }, 'the change of roll');
  });
}

function testInterrupted(part) {
  test('a recipe that was taught at the console keeps its results and its camera', async () => {
    await assertSameResults(part, 'taught.recipe');
    const { model } = await readRecipe(join(part, 'recipes/taught.recipe'));
    assert.deepEqual(model.camera, { source: 'pipe', controls: { gain: 4 } });
  });

  test('after a power cut the log is read from its WAL, and a station ends the teaching', async (t) => {
    const [before] = Object.values(await assertSameOutput(part, copyOf(part)));
    assert.ok(before.some(({ kind }) => kind === 'log_set_aside'));

    const folder = copyOf(part);
    const { get, stop } = await startStation(t, folder);
    await waitFor('its event', async () => /restart ended/.test((await get('history')).changes[0].what));
    assert.equal((await get('recipes')).active.name, 'taught');
    assert.equal((await stop()).code, 0);
    const after = await askCommand(folder, 'audit list --events');
    assertHolds(after.slice(0, before.length), before, 'log');
    assert.ok(after.some(({ details }) => details?.cause === 'unclean_stop'));
    assert.deepEqual(
      ['teaching', 'set-aside/1/audit.db'].map((name) => existsSync(join(folder, 'data', name))),
      [false, true],
    );
  });
}

const PARTS = { learnt: testLearnt, staffed: testStaffed, web: testWeb, interrupted: testInterrupted };
for (const release of WITH_PARTS)
  for (const [name, addTests] of Object.entries(PARTS))
    describe(`golden files ${release}/${name}`, () => addTests(join(GOLDEN, release, name)));
