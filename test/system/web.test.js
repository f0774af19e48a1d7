import assert from 'node:assert/strict';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { readRecipe, writeRecipe } from '#dist/recipes/recipe.js';
import { paintCrack, paintSpot } from '#dist/simulator/surfaces.js';
import { runCli, startCli } from '../support/cli.js';
import { openPage, startConsole } from '../support/console.js';
import { writeFrames } from '../support/frames.js';
import { startMosquitto } from '../support/mosquitto.js';
import { readLog } from '../support/recording.js';
import { scratchFolder } from '../support/scratch.js';
import { subscribe } from '../support/subscriber.js';
import { waitFor } from '../support/wait.js';
import { learnWeb, makeWeb, shoot, steady, VIEW } from '../support/web.js';
import { QUICK } from '../support/training.js';

const MM_PER_PX = 2;
const model = await learnWeb('paper');
const good = makeWeb('paper', 6000);
const bad = { ...good, pixels: good.pixels.slice() };
paintSpot(bad, { x: 100, y: 610, radiusPx: 10, contrast: -0.5 });
paintCrack(bad, { x: 180, y: 1500, angleDeg: 90, lengthPx: 600, widthPx: 5, contrast: -0.5 });

/** `configure` writes the station's file for a film of `web` at these positions. */
async function webStation(t) {
  const folder = scratchFolder();
  const { url } = await startMosquitto(t);
  const configPath = join(folder, 'station.yaml');
  await writeRecipe(join(folder, 'paper.recipe'), model);
  async function configure(web, positions, { fps = 40, loop, ...settings } = {}, paint = () => {}) {
    const path = await writeFrames(scratchFolder(), positions.length, (index) => {
      const frame = shoot(web, positions[index], index);
      paint(frame);
      return frame;
    });
    const base = {
      station: 'line1',
      recipes_dir: '.',
      recipe: 'paper',
      mode: 'web',
      web: { mm_per_px: MM_PER_PX },
      deadline_ms: 60_000,
    };
    writeFileSync(
      configPath,
      JSON.stringify({
        ...base,
        mqtt: { url },
        console: { port: 0 },
        source: { type: 'folder', path, fps, loop },
        ...settings,
      }),
    );
  }
  const report = async (roll) =>
    JSON.parse((await runCli(['roll', 'report', roll, '--json', '-c', configPath])).stdout);
  return { folder, configPath, configure, report, heard: await subscribe(t, url, 'line1') };
}

const isOver = ({ reason }) => reason === 'source_ended';
const gapsM = ({ gaps }) => gaps.reduce((m, { from_m, to_m }) => m + to_m - from_m, 0);

test('a roll survives kill -9, its metres add up, and an operator reviews it in the console', async (t) => {
  const { folder, configPath, configure, report, heard } = await webStation(t);
  await configure(good, [0], { loop: true });
  const first = startCli(t, ['run', '-c', configPath]);
  await heard.first('state', ({ state }) => state === 'ready');
  assert.equal((await heard.request('roll', { roll: 'R17' })).roll, 'R17');
  await heard.request('roll', { roll: 'R17' });
  await first.stop();

  await configure(bad, [...steady(1000, 50)], { web: { mm_per_px: MM_PER_PX, marker_m: 0.5 } });
  const second = startCli(t, ['run', '-c', configPath]);
  const spot = await heard.first('defect');
  assert.deepEqual([spot.roll, spot.defect_id, spot.kind, spot.ended], ['R17', 1, 'spot', true]);
  assert.equal((await heard.first('mark')).position_m, spot.position_m);
  await waitFor('the log to have it', async () => (await report('R17')).defects.length > 0);
  await second.stop('SIGKILL');

  await configure(bad, [...steady(2300, 50, 1050), ...steady(3000, 50, 2800)], {
    web: { mm_per_px: MM_PER_PX, stop_length_m: 1 },
  });
  const third = await startConsole(t, configPath);
  await heard.first('state', (state) => isOver(state) && state.boot_id === 3);
  assert.equal((await heard.first('stop')).rule, 'length');
  const { page, snap, complaints } = await openPage(t);
  page.on('console', (message) => message.type() === 'error' && complaints.push(message.text()));
  await page.goto(third.url);
  await page.getByRole('heading', { name: 'Roll R17' }).waitFor();
  await snap('web-live');
  await page.getByRole('link', { name: 'Rolls' }).click();
  await page.getByLabel('Roll name').fill('R18');
  await page.getByLabel('Your name').fill('Operator');
  await page.getByRole('button', { name: 'Start roll' }).click();
  await page.getByRole('heading', { name: 'Roll R18' }).waitFor();

  const before = await report('R17');
  assert.deepEqual(
    before.gaps.map(({ reason }) => reason),
    ['restart', 'restart', 'too_fast'],
  );
  assert.deepEqual(
    before.gaps,
    heard.gap.map(({ from_m, to_m, reason, estimated }) => ({ from_m, to_m, reason, estimated })),
  );
  assert.ok(Math.abs(before.inspected_m + gapsM(before) - before.length_m) < 1e-6);
  assert.deepEqual(
    heard.defect.map(({ defect_id, ended }) => `${defect_id} ${ended}`),
    ['1 true', '2 false', '2 true'],
  );
  assert.deepEqual(
    heard.verdict
      .filter(({ verdict }) => verdict === 'error')
      .map(({ boot_id, reason }) => `${boot_id} ${reason}`),
    [2, 3].map((boot) => `${boot} unseen_material`),
  );

  await page.getByRole('button', { name: /^R17/ }).click();
  await page.getByRole('button', { name: /Defect 2/ }).click();
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('Why').fill('A seam');
  await snap('web-defect');
  await dialog.getByRole('button', { name: 'Dismiss' }).click();
  await page.getByRole('button', { name: /Dismissed/ }).waitFor();
  await snap('web-rolls');
  const after = await report('R17');
  assert.deepEqual(
    [after.points, after.defects[1].reviewed_by, before.points > 8],
    [1, 'console:Operator', true],
  );
  await page.goto(
    new URL(await page.getByRole('link', { name: 'Report', exact: true }).getAttribute('href'), third.url)
      .href,
  );
  assert.deepEqual(
    await page
      .locator('figure img')
      .evaluateAll((images) => images.map(({ naturalWidth }) => naturalWidth > 0)),
    [true, true],
  );
  await snap('web-report');
  assert.deepEqual(complaints, []);
  await third.stop();
  const events = readLog(join(folder, 'data')).events.filter(
    ({ kind }) => kind === 'roll' || kind === 'defect_review',
  );
  assert.deepEqual(
    events.map(({ kind, details: { roll, by } }) => `${kind} ${roll} ${by}`),
    ['roll 1-1 station', 'roll R17 mqtt', 'roll R18 console:Operator', 'defect_review R17 console:Operator'],
  );
});

test("the line's counts move a web that the camera shows standing, and a pause is a measured gap", async (t) => {
  const { configPath, configure, heard } = await webStation(t);
  await configure(good, [0], {
    loop: true,
    web: { mm_per_px: MM_PER_PX, travel: 'encoder', mm_per_count: 0.5 },
  });
  startCli(t, ['run', '-c', configPath]);
  await heard.first('state', ({ warnings }) => warnings.includes('encoder_silent'));
  let count = 60_000;
  const sender = setInterval(() => heard.send('position', JSON.stringify({ count })).catch(() => {}), 100);
  t.after(() => clearInterval(sender));
  const frames = async (more) => {
    const { length } = heard.verdict;
    await waitFor('more frames', () => heard.verdict.length > length + more);
  };
  await frames(20);
  await heard.request('pause');
  count += 2000;
  await heard.send('position', 'far');
  await heard.first('state', ({ warnings }) => warnings.includes('bad_position'));
  const beats = heard.heartbeat.length;
  await waitFor('two beats', () => heard.heartbeat.length > beats + 1);
  await heard.request('resume');
  const { reason, from_m, to_m, estimated } = await heard.first('gap');
  assert.deepEqual([reason, estimated, from_m], ['paused', false, (VIEW.height * MM_PER_PX) / 1000]);
  assert.ok(to_m >= 1 && to_m <= 2, String(to_m));
});

test('teaching takes one frame for each view of a web that creeps and stands, and aims by the metre', async (t) => {
  const { folder, configPath, configure } = await webStation(t);
  const positions = [...Array(30).fill(0), ...steady(5000, 45)];
  await configure(good, positions, { recipe: undefined, loop: true });
  const { stdout } = await runCli([
    'train',
    '-c',
    configPath,
    '--frames',
    '12',
    '--false-alarms-per-1000-m',
    '26',
    '-o',
    join(folder, 'new.recipe'),
    ...QUICK,
  ]);
  assert.match(stdout, /1% false rejects/);
  assert.match(stdout, /in 1,000 m/);
  assert.doesNotMatch(stdout, /copies/);
  assert.equal((await readRecipe(join(folder, 'new.recipe'))).model.mmPerPx, MM_PER_PX);

  await configure(good, [0], { recipe: undefined, loop: true });
  const standing = await startConsole(t, configPath);
  await standing.post('teaching/start', { by: 'Operator', why: 'New paper' });
  await standing.post('teaching/record', { kind: 'good', count: 10 });
  const { frames } = await waitFor('a second of frames', async () => {
    const live = await standing.get('live');
    return (
      live.fps > 0 &&
      live.teaching.recording.done > 0 &&
      readLog(join(folder, 'data')).records.length > 80 &&
      live.teaching
    );
  });
  assert.deepEqual([frames.good, readdirSync(join(folder, 'data/teaching/good'))], [0, ['1.png']]);
});

test('continuous mode does not pass the frame after a jump of the web', async (t) => {
  const { configPath, configure, heard } = await webStation(t);
  await configure(good, [...steady(900, 100), 1500, 1600], { mode: 'continuous', web: undefined });
  startCli(t, ['run', '-c', configPath]);
  await heard.first('verdict', ({ seq }) => seq === 12);
  assert.deepEqual(
    heard.verdict.map(({ reason }) => reason),
    [...Array(10).fill('ok'), 'unseen_material', 'ok'],
  );
});

test('the demo of a web shows a defect, a running one, a mark, a stop, a gap and a grade', async () => {
  const { code, stdout, stderr } = await runCli(['demo', '--web', '--parts', '260']);
  assert.equal(code, 0, stderr);
  for (const shown of [
    /defect +1 at .*: spot/,
    /still running/,
    /under the marker/,
    /rule on length/,
    /gap .*frames_lost/,
    /R1: .* m inspected/,
  ])
    assert.match(stdout, shown);
});

test('a replay of frames with dirt on the lens gives the logged verdicts', async (t) => {
  const { configPath, configure, heard } = await webStation(t);
  const dirty = (frame) => paintSpot(frame, { x: 100, y: 130, radiusPx: 6 });
  await configure(good, [...steady(1500, 60)], {}, dirty);
  const station = startCli(t, ['run', '-c', configPath]);
  await heard.first('state', isOver);
  await station.stop();
  const replay = await runCli(['audit', 'replay', '--verdict', 'pass', '-c', configPath]);
  assert.match(replay.stderr, /Replayed [1-9]\d* kept frames: 0 changed/);
  assert.deepEqual(heard.verdict.at(-1).verdict, 'pass');
  assert.ok(heard.state.some(({ warnings }) => warnings.includes('lens_dirty')));
});
