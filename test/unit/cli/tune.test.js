import assert from 'node:assert/strict';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { encodePng } from '#dist/imaging/files/png.js';
import { paintSpot } from '#dist/simulator/surfaces.js';
import { jsonLines, runCli } from '../../support/cli.js';
import { mapPixels, surface, writeFrames } from '../../support/frames.js';
import { scratchFolder } from '../../support/scratch.js';

const root = scratchFolder();
const flawline = (...args) => runCli(args, { cwd: root });
async function json(...args) {
  const { code, stdout, stderr } = await flawline(...args, '--json');
  assert.equal(code, 0, stderr);
  return JSON.parse(stdout);
}
const spotted = (first, contrast) => (index) => {
  const frame = surface(first + index);
  paintSpot(frame, { x: 50 + 5 * index, y: 60 + 2 * index, radiusPx: 6, contrast });
  return frame;
};
const FAINT = 0.12;
await writeFrames(join(root, 'train'), 40, surface);
await writeFrames(join(root, 'good'), 20, (seed) => surface(100 + seed));
await writeFrames(join(root, 'known/pale'), 10, spotted(200, FAINT));
for (let index = 0; index < 10; index++) {
  const mask = mapPixels(
    surface(0),
    (_, x, y) => 255 * (Math.hypot(x - 50 - 5 * index, y - 60 - 2 * index) < 7),
  );
  writeFileSync(join(root, `known/pale/${index}_mask.png`), await encodePng(mask));
}
await writeFrames(join(root, 'faint'), 30, spotted(300, FAINT));
await writeFrames(join(root, 'dark'), 5, spotted(400, -0.5));
const train = (...args) => json('train', 'train', '--steps', '300', ...args);
const trained = await train('-o', 'plain.recipe');
const tune = (...args) => json('tune', '--recipe', 'plain.recipe', '-o', 'new.recipe', ...args);
const inspect = async (recipe, folder) =>
  jsonLines((await flawline('inspect', '--recipe', recipe, '--json', folder)).stdout);
const stopped = (lines) => lines.filter(({ verdict }) => verdict !== 'pass').length;

test('train reports the smallest spot, crack and stain that the recipe catches', () => {
  const strongest = trained.detection_limits.filter(({ contrast }) => contrast === -0.6);
  assert.deepEqual(
    strongest.map(({ kind }) => kind),
    ['spot', 'crack', 'stain'],
  );
  assert.ok(strongest.every(({ size_px }) => size_px >= 2 && size_px <= 24));
  assert.deepEqual([trained.missed_glaring, trained.fit_to_use], [[], true]);
});

test('defects with masks and a class make the recipe more sensitive to their kind', async () => {
  const { defects } = await train('--defects', 'known', '-o', 'keen.recipe');
  const known = (await inspect('keen.recipe', 'known')).filter(({ file }) => !file.includes('mask'));
  const caught = stopped(known);
  assert.deepEqual(defects, {
    images: 10,
    caught,
    classes: [{ class: 'pale', images: 10, caught }],
    passed: known.filter(({ verdict }) => verdict === 'pass').map(({ file }) => file),
    proposed_places: [],
    outside_area: [],
  });
  const [plain, keen] = [await inspect('plain.recipe', 'faint'), await inspect('keen.recipe', 'faint')];
  assert.ok(
    30 - stopped(keen) <= 0.8 * (30 - stopped(plain)) && stopped(plain) < 25,
    `${stopped(plain)}, ${stopped(keen)}`,
  );
  assert.ok(stopped(await inspect('keen.recipe', 'good')) <= 1);
});

test('train answers plainly first, and shows the places that it chose for defects with no mask', async () => {
  const { stdout } = await flawline(
    'train',
    'train',
    '--defects',
    'dark',
    '-o',
    'dark.recipe',
    '--steps',
    '30',
  );
  assert.match(stdout, /^Fit to use/);
  const [width, height, x, y] = /dark\/0\.png: (\d+)x(\d+) at (\d+),(\d+)/.exec(stdout).slice(1).map(Number);
  assert.ok(x < 50 && x + width > 50 && y < 60 && y + height > 60 && width < 64, stdout);
});

test('a rate gives the threshold that training would, and none passes the ceiling', async () => {
  const direct = await train('-o', 'five.recipe', '--false-reject-rate', '0.05');
  assert.equal((await tune('--false-reject-rate', '0.05')).threshold, direct.threshold);
  const lowest = await tune('--false-reject-rate', '1e-9');
  assert.ok(lowest.expected_rate > 1e-9 && !lowest.above_ceiling && lowest.threshold < 2 * trained.threshold);
  const args = ['--recipe', 'plain.recipe', '-o', 'new.recipe', '--false-reject-rate', '1e-9'];
  assert.match(
    (await flawline('tune', ...args)).stdout,
    /^new \*[^]*^aim 5% +\d[^]*^\* This target is out of reach/m,
  );
});

test('a threshold is taken as given, with a warning above the ceiling', async () => {
  const { stderr } = await flawline(
    'tune',
    '--recipe',
    'plain.recipe',
    '-o',
    'new.recipe',
    '--threshold',
    '40',
  );
  assert.match(stderr, /gross defects pass/);
  assert.equal((await inspect('new.recipe', 'dark'))[0].threshold, 40);
});

test('good and defective images are separated, and the counts are those that inspect gives', async () => {
  const clear = await tune('--good', 'good', '--defects', 'dark');
  assert.deepEqual([clear.good_rejected, clear.defects_caught, clear.above_ceiling], [0, 5, false]);
  const { good_rejected, defects_caught, choices } = await tune('--good', 'good', '--defects', 'faint');
  const counts = [
    stopped(await inspect('new.recipe', 'good')),
    stopped(await inspect('new.recipe', 'faint')),
  ];
  assert.deepEqual([good_rejected, defects_caught], counts);
  assert.ok(defects_caught >= choices.find(({ choice }) => choice === 'before').defects_caught);
});

test('a tuning that cannot work says why, and writes nothing', async () => {
  await writeFrames(join(root, 'small'), 1, (seed) => surface(seed, { width: 128 }));
  const stored = join(import.meta.dirname, '../../golden/1/recipes/edge.recipe');
  for (const [args, message] of [
    [['plain.recipe'], /Give --false-reject-rate, --threshold/],
    [['plain.recipe', '--defects', 'small'], /0\.png does not have the size/],
    [['plain.recipe', '--good', 'missing'], /Cannot read the folder missing/],
    [[stored, '--false-reject-rate', '0.05'], /holds no scores of good images/],
  ]) {
    const { code, stderr } = await flawline('tune', '-o', 'none.recipe', '--recipe', ...args);
    assert.match(stderr, message);
    assert.deepEqual([code, existsSync(join(root, 'none.recipe'))], [2, false]);
  }
});
