import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { readImage } from '#dist/imaging/files/read.js';
import { paintSpot } from '#dist/simulator/surfaces.js';
import { jsonLines, runCli } from '../../support/cli.js';
import { greyFrame, overlaps, surface, writeFrames } from '../../support/frames.js';
import { scratchFolder } from '../../support/scratch.js';
import { QUICK } from '../../support/training.js';

const root = scratchFolder();
const flawline = (...args) => runCli(args, { cwd: root });
let truth;
function spotted(seed) {
  const frame = surface(200 + seed);
  truth = paintSpot(frame, { x: 90, y: 60, radiusPx: 7 });
  return frame;
}
await writeFrames(join(root, 'train/good'), 30, surface);
await writeFrames(join(root, 'test/good'), 3, (seed) => surface(100 + seed));
await writeFrames(join(root, 'test/spot'), 3, spotted);
assert.equal((await flawline('train', 'train/good', '-o', 'linen.recipe', ...QUICK)).code, 0);
const inspect = (...args) => flawline('inspect', '--recipe', 'linen.recipe', ...args);

test('inspect exits 0 for good images, and 1 with the place of a defect', async () => {
  const passed = await inspect('--json', 'test/good');
  assert.deepEqual(
    [passed.code, ...jsonLines(passed.stdout).map(({ reason }) => reason)],
    [0, 'ok', 'ok', 'ok'],
  );
  const { code, stdout } = await inspect(
    '--json',
    '--overlays',
    'heat',
    'test/good/0.png',
    'test/spot/0.png',
  );
  const [good, bad] = jsonLines(stdout);
  assert.deepEqual([code, good.verdict, bad.verdict, bad.file], [1, 'pass', 'reject', 'test/spot/0.png']);
  assert.ok(good.score < good.threshold && bad.score > bad.threshold && overlaps(bad.defects[0], truth));
  assert.deepEqual([bad.reason, bad.defects.length, bad.defects[0].kind], ['defect', 1, 'spot']);
  assert.deepEqual(readdirSync(join(root, 'heat')).sort(), ['0.png.2.overlay.png', '0.png.overlay.png']);
  const redness = async (name) => {
    const { width, pixels } = await readImage(join(root, 'heat', name));
    const [red, , blue] = pixels.subarray(3 * (60 * width + 90));
    return red - blue;
  };
  assert.equal(await redness('0.png.overlay.png'), 0);
  assert.ok((await redness('0.png.2.overlay.png')) > 80);
});

test('an unreadable image is named, the rest go on, and the exit is 2', async () => {
  writeFileSync(join(root, 'cut.png'), readFileSync(join(root, 'test/good/0.png')).subarray(0, 9000));
  const { code, stdout, stderr } = await inspect('--json', 'cut.png', 'missing.png', 'test/good/0.png');
  assert.deepEqual([code, ...jsonLines(stdout).map((line) => line.verdict)], [2, 'error', 'error', 'pass']);
  assert.match(stderr, /^.*cut\.png.*\n.*missing\.png.*\n$/);
});

test('a damaged recipe gives one message', async () => {
  writeFileSync(join(root, 'cut.recipe'), readFileSync(join(root, 'linen.recipe')).subarray(0, 900));
  const { code, stdout, stderr } = await flawline('inspect', '--recipe', 'cut.recipe', 'test/good');
  assert.deepEqual([code, stdout], [2, '']);
  assert.match(stderr, /^flawline: The recipe cut is damaged.*\n$/);
});

test('training that cannot work gives one message and leaves the old recipe alone', async () => {
  await writeFrames(join(root, 'blank'), 12, (seed) => greyFrame(128, 128, (x) => 100 + seed + x / 16));
  await writeFrames(join(root, 'black'), 12, () => greyFrame(128, 128, () => 0));
  const before = readFileSync(join(root, 'linen.recipe'));
  const cases = {
    'test/good': /at least 10 .* found 3/,
    blank: /featureless/,
    black: /featureless/,
    nowhere: /nowhere/,
  };
  for (const [folder, message] of Object.entries(cases)) {
    const { code, stderr } = await flawline('train', folder, '-o', 'linen.recipe', ...QUICK);
    assert.deepEqual([code, stderr.trim().split('\n').length], [2, 1], stderr);
    assert.match(stderr, message);
  }
  assert.deepEqual(readFileSync(join(root, 'linen.recipe')), before);
});

test('a bad option exits 2, which no one can take for a verdict', async () => {
  const { code, stderr } = await flawline(
    'train',
    'train/good',
    '-o',
    'x.recipe',
    '--false-reject-rate',
    '5',
  );
  assert.equal(code, 2);
  assert.match(stderr, /Expected a number from/);
});

test('eval and bench print their figures as JSON', async () => {
  const { image_auroc, escapes, false_rejects } = JSON.parse(
    (await flawline('eval', '.', '--json', ...QUICK)).stdout,
  );
  assert.deepEqual(
    [image_auroc, escapes.count, escapes.total, false_rejects.count, false_rejects.total],
    [1, 0, 3, 0, 3],
  );
  const bench = JSON.parse(
    (await flawline('bench', '--recipe', 'linen.recipe', '--json', '--runs', '5', 'test/good/0.png')).stdout,
  );
  assert.deepEqual(bench, {
    ...bench,
    method: 'combined',
    width: 256,
    height: 192,
    runs: 5,
    verdict: 'pass',
  });
  assert.ok(bench.median_ms > 0 && bench.p99_ms >= bench.median_ms);
});

test('train turns alarms an hour into a rate, and says how far the sample supports it', async () => {
  const args = ['train', 'train/good', '-o', 'web.recipe', '--false-alarms-per-hour', '1080', ...QUICK];
  const { stdout } = await flawline(...args, '--fps', '30');
  assert.match(
    stdout,
    /set for 1% false rejects, or 1080 an hour.*\n.*down to 3.2%, so that is extrapolated.\n570 more images/,
  );
  assert.match((await flawline(...args)).stderr, /needs --fps/);
});

test('anisotropy gives a pixel mask, and a CTA profile that peaks at the defect', async () => {
  await flawline('train', 'train/good', '-o', 'cta.recipe', '--method', 'anisotropy');
  await flawline('inspect', '--recipe', 'cta.recipe', '--masks', 'masks', 'test/spot/0.png');
  const { width, pixels } = await readImage(join(root, 'masks/0.png.mask.png'));
  assert.deepEqual([pixels[60 * width + 90], pixels[150 * width + 200]], [255, 0]);
  const { stdout } = await flawline('profile', '--recipe', 'cta.recipe', '--column', '90', 'test/spot/0.png');
  const [header, ...lines] = stdout.trim().split('\n');
  const rows = lines.map((line) => line.split(',').map(Number));
  assert.deepEqual([header, rows.length], ['x,y,score,log_ratio,cta', 192]);
  // An empty cell reads as 0, which this refuses.
  for (const [index, [x, y, score, logRatio, cta]] of rows.entries()) {
    assert.deepEqual([x, y], [90, index]);
    assert.ok(score > 0 && logRatio > 0 && Math.abs(cta - (1 - Math.exp(-logRatio))) < 1e-5, lines[index]);
  }
  assert.ok(Math.abs(rows.reduce((best, row) => (row[3] > best[3] ? row : best))[1] - 60) <= 14);
});
