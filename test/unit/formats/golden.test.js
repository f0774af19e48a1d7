// What a released Flawline stored must open whole in every later one. test/golden/make.js made these folders.
import assert from 'node:assert/strict';
import { appendFileSync, cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { jsonLines, runCli } from '../../support/cli.js';
import { startConsole } from '../../support/console.js';
import { assertHolds, assertSameResults, GOLDEN, recipesIn, RELEASES } from '../../support/golden.js';
import { freePort } from '../../support/mosquitto.js';
import { scratchFolder } from '../../support/scratch.js';

for (const release of RELEASES) {
  describe(`golden files ${release}`, () => {
    const golden = join(GOLDEN, release);
    const expectedText = (name) => readFileSync(join(golden, 'expected', name), 'utf8');
    const expectedLog = jsonLines(expectedText('audit-list.jsonl'));

    function copy() {
      const folder = scratchFolder();
      cpSync(golden, folder, { recursive: true });
      async function audit(...args) {
        const { code, stdout, stderr } = await runCli(['audit', ...args, '-c', 'station.yaml'], {
          cwd: folder,
        });
        assert.equal(code, 0, stderr);
        return stdout;
      }
      return { folder, audit };
    }

    for (const file of recipesIn(golden))
      test(`${file} keeps its hash and gives the same results`, () => assertSameResults(golden, file));

    test('the log is listed, exported and replayed before a station has opened it, and is not changed', async () => {
      const { folder, audit } = copy();
      assertHolds(jsonLines(await audit('list', '--json', '--events')), expectedLog, 'log');

      const rows = (await audit('export')).split('\r\n');
      const expectedRows = expectedText('audit-export.csv').split('\r\n');
      assert.deepEqual(
        rows.map((row, index) => row.slice(0, expectedRows[index].length)),
        expectedRows,
      );

      const replayed = jsonLines(await audit('replay', '--json'));
      assert.equal(replayed.length, expectedLog.filter(({ evidence }) => evidence).length);
      for (const { was, now, evidence } of replayed) assertHolds(now, was, evidence);
      assert.deepEqual(...[folder, golden].map((root) => readFileSync(join(root, 'data/audit.db'))));
    });

    test('a station takes up the settings, marks, versions and log', async (t) => {
      const { folder, audit } = copy();
      const configPath = join(folder, 'station.yaml');
      appendFileSync(
        configPath,
        `console: { port: 0 }\nmqtt: { url: 'mqtt://127.0.0.1:${await freePort()}' }`,
      );
      const { get, post, stop } = await startConsole(t, configPath);
      const { details: lastChange } = expectedLog.findLast(({ kind }) => kind === 'recipe');
      const recipe = { name: 'corrected', hash: lastChange.recipe_hash };
      assertHolds(await get('live'), { state: 'idle', reason: 'paused', lot: 'Löt 7', recipe }, 'live');

      const list = await get('recipes');
      assertHolds(list, { active: { version: 1 }, previous: { name: 'area', version: 1 } }, 'recipes');
      assert.deepEqual(list.recipes.find(({ name }) => name === 'weave').versions, [1, 2]);
      assert.equal(
        (await get('history')).changes.length,
        expectedLog.filter(({ details }) => details?.by).length,
      );

      const marks = ['1-3', '1-2'].map((key) => JSON.parse(readFileSync(`${golden}/data/marks/${key}.json`)));
      assertHolds((await get('parts?show=marked')).parts, marks, 'marks');
      assert.ok((await get('parts/1-2')).picture.heat, 'the log has the recipe of a marked part');
      const trial = await post('propose', { kind: 'stored', name: 'weave', version: 2 });
      const learnt = { part_id: '1-3', mark: 'good', before: 'reject', after: 'pass' };
      assertHolds(trial, { known_defects: 1, lost_defects: 0, changes: [learnt] }, 'trial');

      assert.equal((await stop()).code, 0);
      const log = jsonLines(await audit('list', '--json', '--events'));
      assertHolds(log.slice(0, expectedLog.length), expectedLog, 'log');
      assert.equal(log.at(-1).boot_id, 3);
    });
  });
}
