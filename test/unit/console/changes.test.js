import assert from 'node:assert/strict';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { startBroker } from '#dist/demo/broker.js';
import { METHODS } from '#dist/inspection/detectors/table.js';
import { startConsole } from '../../support/console.js';
import { surface, writeFrames } from '../../support/frames.js';
import { stationFiles } from '../../support/station-files.js';
import { waitFor } from '../../support/wait.js';

const signed = { by: 'Operator 1', why: 'a test' };

test('the console guards known defects and recipes', async (t) => {
  const broker = await startBroker();
  t.after(() => broker.stop());
  const mqtt = { url: broker.url };
  const { configPath, folder, recipe, recipePath } = await stationFiles({
    mqtt,
    console: { port: 0 },
    source: { loop: true },
  });
  rmSync(join(folder, 'frames/3.png'));
  const { url, get, post, stop } = await startConsole(t, configPath);
  const kept = async () =>
    (await get('parts?show=reject')).parts
      .filter((part) => part.kept)
      .map(({ boot_id, seq }) => `parts/${boot_id}-${seq}`);
  await waitFor('two kept rejects', async () => (await kept()).length > 1);
  const [first, second] = await kept();

  await t.test('metrics and health tell the state', async () => {
    const metrics = await (await fetch(`${url}metrics`)).text();
    assert.match(
      metrics,
      /^flawline_verdicts_total\{verdict="reject",reason="defect",station="line1"\} [1-9]/m,
    );
    assert.match(metrics, /^flawline_state\{state="ready",station="line1"\} 1/m);
    assert.match(metrics, /^flawline_broker_connected\{station="line1"\} 1/m);
    assert.equal((await fetch(`${url}healthz`)).status, 200);
  });

  await t.test('a change needs a name and a reason, and a trial that still holds', async () => {
    const { id } = await post('propose', { kind: 'threshold', threshold: 0.9 * recipe.model.threshold });
    assert.deepEqual(await post('activate', { id, by: ' ', why: 'x' }), {
      status: 400,
      message: 'Your name must not be empty.',
    });
    assert.equal((await post(`${first}/mark`, { kind: 'defect', ...signed })).status, 200);
    assert.match((await post('activate', { id, ...signed })).message, /Try it again/);
    assert.match((await post('propose', { kind: 'stored', name: '../weave' })).message, /is no recipe name/);
    assert.deepEqual(readFileSync(recipePath), recipe.bytes);
  });

  await t.test('a marked true defect is learnt from, and stays caught', async () => {
    assert.deepEqual(
      (await get('tuning')).marked.map(({ kind }) => kind),
      ['defect'],
    );
    const { summary, known_defects, lost_defects } = await post('propose', { kind: 'defects' });
    assert.deepEqual([summary, known_defects, lost_defects], ['Learnt from 1 true defect.', 1, 0]);
  });

  await t.test('losing a known defect needs an override, and the old version is kept', async () => {
    await post(`${second}/mark`, { kind: 'good', ...signed });
    const { id, lost_defects, changes } = await post('propose', { kind: 'learn' });
    assert.equal(lost_defects, 1);
    assert.deepEqual([changes[0].mark, changes[0].before, changes[0].after], ['defect', 'reject', 'pass']);
    assert.match((await post('activate', { id, ...signed })).message, /needs an override/);
    assert.equal((await get('live')).recipe.hash, recipe.hash);
    assert.equal((await post('activate', { id, override: true, ...signed })).status, 200);
    assert.equal((await get('recipes')).active.version, 2);
    assert.match((await get('history')).changes[0].what, /Override: known defects lost: 1/);
    assert.deepEqual(readFileSync(join(folder, 'recipes/versions/weave/1.recipe')), recipe.bytes);
  });

  await t.test('nothing passes while teaching, and a cancel brings the recipe back', async () => {
    await post('teaching/start', signed);
    await waitFor('the verdicts of teaching', async () => (await get('parts?show=error')).parts.length > 3);
    const { counts, state } = await get('live');
    assert.equal(state, 'teaching');
    await post('teaching/train', { per_hour: 1 });
    assert.match(
      await waitFor('its refusal', async () => (await get('live')).teaching.problem),
      /folder|at least/,
    );
    assert.equal((await get('live')).counts.pass, counts.pass);
    assert.match((await post('propose', { kind: 'back' })).message, /Somebody is teaching/);
    await post('teaching/cancel', { by: 'Operator 2', why: 'The line must run' });
    assert.equal((await get('live')).teaching_ending.by, 'console:Operator 2');
    await waitFor('a pass', async () => (await get('live')).counts.pass > counts.pass);
  });

  await t.test("teaching takes its methods and their options from the detectors' table", async () => {
    const { methods, options } = await get('methods');
    assert.deepEqual(methods, METHODS);
    assert.ok(options.some(({ method, key }) => method === 'eigenfilter' && key === 'features'));
    await post('teaching/start', signed);
    await post('teaching/record', { kind: 'good', count: 1 });
    await waitFor('the frame', async () => (await get('live')).teaching.frames.good === 1);
    await writeFrames(join(folder, 'data/teaching/good'), 12, surface);
    const mistyped = await post('teaching/train', { rate: 0.01, methodOptions: { steps: 'many' } });
    assert.equal(mistyped.message, '--steps: expected a whole number from 10 to 100000');
    await post('teaching/train', { rate: 0.01, methodOptions: { steps: '100000' } });
    await waitFor('the network', async () => (await get('live')).teaching.training?.total === 100_000);
    await post('teaching/stop-learning');
    const { training, problem, frames } = (await get('live')).teaching;
    assert.deepEqual([training, problem, frames.good], [null, null, 1]);
    const train = (methodOptions) =>
      post('teaching/train', { rate: 0.01, method: 'eigenfilter', methodOptions });
    assert.equal((await train({ windowTail: '0.1' })).status, 400);
    await train({ features: 'laws' });
    const { filters } = await waitFor('the model', async () => (await get('live')).teaching.taught);
    assert.deepEqual(
      filters[0][0].map((tap) => 8 * tap),
      [1, 2, 1, 2, 4, 2, 1, 2, 1],
    );
  });

  await t.test(
    'teaching refuses a small area and wrong reference frames at once, and drops a frame once',
    async () => {
      const area = (width, height) => post('teaching/area', { boxes: [{ x: 0, y: 0, width, height }] });
      assert.match((await area(34, 34)).message, /at least 64 pixels/);
      assert.match((await area(100, 241)).message, /inside the picture/);
      const teaching = () =>
        waitFor('a pause', () =>
          get('live').then(({ teaching: now }) => !now.recording && !now.training && now),
        );
      await Promise.all([1, 2].map(() => post('teaching/drop', { names: ['0.png', '1.png'] }))).then(
        (answers) => assert.deepEqual(answers, [{ status: 200 }, { status: 200 }]),
      );
      await teaching();
      assert.equal(readdirSync(join(folder, 'data/teaching/good')).length, 10);
      for (const [kind, problem] of Object.entries({ dark: /not dark/, flat: /show a texture/ })) {
        await post('teaching/record', { kind, count: 2 });
        const after = await teaching();
        assert.deepEqual([problem.test(after.problem), after.frames[kind]], [true, 0], after.problem);
      }
    },
  );

  await t.test('marks and the way back outlast a restart, and the loss of the evidence', async (t) => {
    assert.equal((await stop()).code, 0);
    rmSync(join(folder, 'data/evidence'), { recursive: true });
    const again = await startConsole(t, configPath);
    assert.match((await again.get('history')).changes[0].what, /A restart ended the teaching/);
    assert.equal(readdirSync(join(folder, 'data')).includes('teaching'), false);
    assert.equal((await again.get('parts?show=marked')).parts.length, 2);
    assert.ok((await again.get(first)).picture.heat);
    const { id, known_defects } = await again.post('propose', { kind: 'back' });
    assert.equal(known_defects, 1);
    await again.post('activate', { id, ...signed });
    assert.equal((await again.get('live')).recipe.hash, recipe.hash);
    assert.equal((await again.get('recipes')).previous, null, 'going back twice does not return');

    await t.test(
      'two trials stand side by side, an unreadable picture blocks neither, and an escape is named',
      async () => {
        const bytes = readFileSync(join(folder, 'frames/1.png'));
        const query = new URLSearchParams({ name: 'escape.png', kind: 'defect', ...signed });
        const upload = (body) =>
          fetch(`${again.url}api/uploads?${query}`, {
            method: 'POST',
            headers: { 'content-type': 'application/octet-stream' },
            body,
          });
        assert.equal((await upload(bytes)).status, 200);
        assert.match(
          (await (await upload(bytes.subarray(0, 500))).json()).message,
          /Cannot read the image escape.png/,
        );
        writeFileSync(join(folder, 'data', `${second.replace('parts', 'marks')}.png`), 'lost');
        const trials = [];
        for (const factor of [1.01, 1.02])
          trials.push(
            await again.post('propose', { kind: 'threshold', threshold: factor * recipe.model.threshold }),
          );
        const [{ id, known_defects, passed_defects, unreadable }] = trials;
        assert.deepEqual(
          [known_defects, passed_defects.map(({ part_id }) => part_id), unreadable.length],
          [2, ['escape.png'], 1],
        );
        assert.equal((await again.post('activate', { id, ...signed })).status, 200);
      },
    );
  });
});
