import assert from 'node:assert/strict';
import { copyFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { readImage } from '#dist/imaging/files/read.js';
import { writeRecipe } from '#dist/recipes/recipe.js';
import { listAudit } from '../support/cli.js';
import { deepened, sharpOf } from '../support/image-files.js';
import { listenedStation } from '../support/listened-station.js';
import { pipeCamera } from '../support/pipes.js';
import { waitFor } from '../support/wait.js';

/** A triggered station that always sees good material. `boot` starts it, and waits until it can be heard. */
async function triggeredStation(t, settings = {}) {
  const station = await listenedStation(t, {
    mode: 'triggered',
    source: { loop: true, fps: 50 },
    ...settings,
  });
  for (const name of ['2.png', '3.png']) rmSync(join(station.files.folder, 'frames', name));
  let boots = 0;
  async function boot() {
    const daemon = station.start();
    boots++;
    await station.heard.first('heartbeat', ({ boot_id }) => boot_id === boots);
    return daemon;
  }
  return { ...station, boot };
}

for (const version of ['3.1.1', '5']) {
  test(`MQTT ${version}: malformed, huge, duplicate and retained messages do no harm, and a burst is answered`, async (t) => {
    const extra = { topic: 'gate/{{part_id}}', payload: '{"id":{{part_id}},"lamp":{{ok_bit}}}' };
    const { broker, heard, boot } = await triggeredStation(t, { mqtt: { version, extra } });
    await heard.send('trigger', 'retained', true);
    await heard.send('request/pause', '{}', true);
    await heard.send('request/recipe', 'retained', true);
    await heard.send('request/lot', Buffer.alloc(2 ** 20, 'x'), true);
    const daemon = await boot();
    assert.match(broker.log(), version === '5' ? /flawline-line1 \(p5/ : /flawline-line1 \(p2/);

    const junk = [
      '{"part_id":',
      '[]',
      '{"part_id":{},"lot":{},"recipe":{}}',
      Buffer.from([0xff, 0xfe]),
      'x'.repeat(5000),
    ];
    for (const payload of [...junk, Buffer.alloc(2 ** 23, 'x')]) {
      for (const name of ['trigger', 'request/lot']) await heard.send(name, payload);
    }
    assert.equal((await heard.trigger('first')).verdict, 'pass');
    await heard.send('trigger', 'first');
    assert.equal((await heard.trigger('second')).verdict, 'pass');
    // With MQTT 5 the broker holds back the huge one.
    const refused = junk.length + (version === '5' ? 0 : 1);
    assert.deepEqual(
      heard.verdict.map(({ reason }) => reason),
      [...Array(refused).fill('bad_trigger'), 'ok', 'ok'],
    );
    assert.deepEqual(
      heard.response.map(({ ok }) => ok),
      Array(refused).fill(false),
    );
    assert.match((await heard.request('explode')).error, /Unknown request/);
    const status = await heard.request('status');
    assert.deepEqual(status, { ...status, ok: true, state: 'ready', recipe: 'weave', lot: null });
    assert.deepEqual(
      status.warnings.filter((name) => name.endsWith('trigger')),
      ['bad_trigger', 'duplicate_trigger'],
    );

    const gate = [];
    heard.client.on(
      'message',
      (topic, payload) => topic.startsWith('gate/') && gate.push([topic, JSON.parse(payload)]),
    );
    await heard.client.subscribeAsync('gate/+', { qos: 1 });
    const id = '007/#","lamp":0';
    await heard.trigger(id);
    assert.deepEqual(await waitFor('the extra topic', () => gate[0]), [
      'gate/007%2F%23","lamp":0',
      { id, lamp: 1 },
    ]);

    const burst = await Promise.all(Array.from({ length: 150 }, () => heard.trigger()));
    assert.ok(burst.some(({ reason }) => reason === 'frame_contested'));
    const frames = burst.filter(({ ok }) => ok).map(({ captured_at }) => captured_at);
    assert.equal(new Set(frames).size, frames.length, 'a frame serves one trigger');
    assert.doesNotMatch(daemon.output.stderr, /Waiting for the broker/);
  });
}

test('with no camera, and while paused, every trigger is answered', async (t) => {
  const { heard, boot } = await triggeredStation(t, { source: { path: 'absent' } });
  await boot();
  await heard.first('state', ({ state, reason }) => state === 'fault' && reason === 'no_camera');
  const burst = await Promise.all(Array.from({ length: 20 }, () => heard.trigger()));
  assert.deepEqual(
    burst.map(({ reason }) => reason),
    Array(20).fill('no_camera'),
  );
  assert.equal((await heard.request('pause')).state, 'idle');
  assert.equal((await heard.trigger()).reason, 'paused');
  assert.equal((await heard.request('resume')).reason, 'no_camera');
});

test('a station with no recipe passes nothing, a change outlasts kill -9, and so does a failed one', async (t) => {
  const { heard, files, boot } = await triggeredStation(t, { recipe: undefined });
  const judge = async () => {
    const { reason, recipe, lot } = await heard.trigger();
    return [reason, recipe, lot];
  };
  let daemon = await boot();
  assert.deepEqual(await judge(), ['no_recipe', '', null]);

  await heard.request('lot', { lot: '0042' });
  // The trigger follows the request at once, while the recipe is still loading.
  const [response, verdict] = await Promise.all([heard.request('recipe', { recipe: 'weave' }), judge()]);
  assert.deepEqual([response.ok, response.recipe_hash], [true, files.recipe.hash]);
  assert.deepEqual(verdict, ['ok', 'weave', '0042']);
  await daemon.stop('SIGKILL');
  daemon = await boot();
  assert.deepEqual(await judge(), ['ok', 'weave', '0042']);

  copyFileSync(files.recipePath, join(files.folder, 'outside.recipe'));
  const [refusal, refused] = await Promise.all([heard.request('recipe', { recipe: '../outside' }), judge()]);
  assert.deepEqual([refusal.ok, refusal.state, refused[0]], [false, 'fault', 'no_recipe']);
  assert.match(refusal.error, /no recipe name/);
  await daemon.stop('SIGKILL');
  await boot();
  assert.equal((await judge())[0], 'no_recipe');
});

test("a recipe for another size of frame is refused, and is a fault from a start's first frame", async (t) => {
  const { heard, files, boot } = await triggeredStation(t);
  const small = { ...files.recipe.model, frameSize: { width: 256, height: 256 } };
  await writeRecipe(join(files.folder, 'recipes/small.recipe'), small);
  const daemon = await boot();
  assert.equal((await heard.trigger()).ok, true);
  const { ok, state, error } = await heard.request('recipe', { recipe: 'small' });
  assert.deepEqual([ok, state], [false, 'fault']);
  assert.match(error, /for frames of 256x256, and the camera gives 320x240/);
  await daemon.stop();
  const before = heard.state.length;
  await boot();
  await heard.first('state', ({ reason }) => reason === 'wrong_size');
  assert.ok(heard.state.slice(before).every((one) => one.state !== 'ready'));
});

test('a change of recipe brings its lot, and one that cannot be read leaves no recipe', async (t) => {
  const { heard, boot } = await triggeredStation(t);
  await boot();
  await heard.send('request/recipe', '{"recipe": "weave",}');
  assert.equal((await heard.trigger()).reason, 'no_recipe');
  const [{ ok }, { reason, lot }] = await Promise.all([
    heard.request('recipe', { recipe: 'weave', lot: 'L7', by: 1.5 }),
    heard.trigger(),
  ]);
  assert.deepEqual([ok, reason, lot], [true, 'ok', 'L7']);
});

test('a padded id is answered as it came, and found in the log without its padding', async (t) => {
  const { heard, files, boot } = await triggeredStation(t);
  const daemon = await boot();
  for (const id of ['A17     ', 'A18\0\0']) assert.equal((await heard.trigger(id)).ok, true);
  await daemon.stop();
  assert.deepEqual(
    (await listAudit(files)).map(({ part_id }) => part_id),
    ['A17', 'A18'],
  );
});

test('a recipe that is replaced on the disk is a warning, until it is requested', async (t) => {
  const { heard, files, boot } = await triggeredStation(t);
  const daemon = await boot();
  const { hash } = await writeRecipe(files.recipePath, { ...files.recipe.model, threshold: 99 });
  await heard.first('state', ({ warnings }) => warnings.includes('recipe_replaced'));
  await daemon.said(new RegExp(`still judged by ${files.recipe.hash}.*replaced by ${hash}`));
  assert.equal((await heard.trigger()).recipe_hash, files.recipe.hash);
  assert.equal((await heard.request('recipe', { recipe: 'weave' })).recipe_hash, hash);
});

test("a folder of 16-bit files is read at the depth of each part's own recipe", async (t) => {
  const { heard, files, boot } = await triggeredStation(t);
  writeFileSync(
    join(files.folder, 'frames/1.png'),
    await sharpOf(deepened(files.weave(100), 12))
      .png()
      .toBuffer(),
  );
  await writeRecipe(join(files.folder, 'recipes/deep.recipe'), {
    ...files.recipe.model,
    fileBits: undefined,
  });
  await boot();
  assert.equal((await heard.trigger()).reason, 'ok');
  for (const [recipe, reason] of [
    ['deep', 'dark'],
    ['weave', 'ok'],
  ]) {
    await heard.request('recipe', { recipe });
    assert.equal((await heard.trigger()).reason, reason);
  }
});

test('a stopped line goes idle, and is inspected again when it moves; a pause stops the verdicts', async (t) => {
  const { heard, files, start } = await listenedStation(t, { standstill_ms: 500 });
  const { width, height, pixels } = files.cracked;
  const camera = pipeCamera(pixels, { width, height, fps: 20, jitter_ms: 200 });
  const settings = readFileSync(files.configPath, 'utf8').replace(
    /^source:(\n .*)*/m,
    `source: ${JSON.stringify(camera.source)}`,
  );
  writeFileSync(files.configPath, settings);
  start();
  await heard.first('verdict', ({ reason }) => reason === 'defect');
  await heard.first('state', ({ state, reason }) => state === 'idle' && reason === 'line_stopped');

  const twoBeats = async () => {
    const { length } = heard.heartbeat;
    await waitFor('two heartbeats', () => heard.heartbeat.length >= length + 2);
  };
  const idleAt = Date.now();
  await twoBeats();
  assert.deepEqual(
    heard.verdict.filter(({ reason, captured_at }) => reason === 'defect' && captured_at > idleAt),
    [],
  );
  camera.show((await readImage(join(files.folder, 'frames/1.png'))).pixels);
  await heard.first('verdict', ({ ok }) => ok);

  await heard.request('pause');
  const pausedAt = Date.now();
  await twoBeats();
  assert.deepEqual(
    heard.verdict.filter(({ captured_at }) => captured_at > pausedAt),
    [],
  );
  await heard.request('resume');
  await heard.first('verdict', ({ ok, captured_at }) => ok && captured_at > pausedAt);
});
