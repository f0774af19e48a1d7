import assert from 'node:assert/strict';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { parseHTML } from 'linkedom';
import { paintSpot } from '#dist/simulator/surfaces.js';
import { jsonLines, runCli } from '../../support/cli.js';
import { mapPixels, surface, writeFrames } from '../../support/frames.js';
import { scratchFolder } from '../../support/scratch.js';
import { QUICK } from '../../support/training.js';

const LABEL = '<b id="x">&{{method}} é';
const SPOT = { x: 150, y: 100, radiusPx: 9 };
const root = scratchFolder();
const flawline = (...args) => runCli(args, { cwd: root });

await writeFrames(join(root, 'train/good'), 30, surface);
await writeFrames(join(root, 'test/good'), 3, (seed) => surface(100 + seed));
await writeFrames(join(root, 'test', LABEL), 2, (seed) => {
  const frame = surface(200 + seed);
  paintSpot(frame, SPOT);
  return frame;
});
await writeFrames(join(root, 'ground_truth', LABEL), 2, () =>
  mapPixels(surface(0), (_, x, y) => Number(Math.hypot(x - SPOT.x, y - SPOT.y) <= SPOT.radiusPx)),
);
assert.equal((await flawline('train', 'train/good', '-o', 'linen.recipe', ...QUICK)).code, 0);

test('eval scores as inspect does, whether it trains or is given the recipe', async () => {
  const trained = await flawline('eval', '.', '--json', ...QUICK);
  renameSync(join(root, 'train'), join(root, 'elsewhere'));
  assert.deepEqual(await flawline('eval', '.', '--json', '--recipe', 'linen.recipe'), trained);
  const result = JSON.parse(trained.stdout);
  assert.deepEqual(
    [trained.code, result.image_auroc, result.escapes.count, result.escapes.total],
    [0, 1, 0, 2],
  );
  assert.ok(result.pixel_auroc > 0.95 && result.aupro > 0.9);
  const files = result.images.map(({ file }) => file);
  const lines = jsonLines((await flawline('inspect', '--json', '--recipe', 'linen.recipe', ...files)).stdout);
  assert.deepEqual(
    result.images.map(({ score, verdict }) => [score, verdict, result.threshold]),
    lines.map(({ score, verdict, threshold }) => [score, verdict, threshold]),
  );
});

test('a training option beside a recipe is refused, not ignored', async () => {
  const { code, stderr } = await flawline(
    'eval',
    '.',
    '--recipe',
    'linen.recipe',
    '--false-reject-rate',
    '0.05',
  );
  assert.equal(code, 2);
  assert.match(stderr, /cannot be used with/);
});

test('the report needs no other file, keeps names as text, and names an unreadable image', async () => {
  writeFileSync(join(root, 'test', LABEL, 'cut.png'), 'no picture');
  const { code, stdout, stderr } = await flawline(
    'eval',
    '.',
    '--recipe',
    'linen.recipe',
    '--report',
    'r.html',
  );
  assert.equal(code, 2);
  assert.match(stderr, /cut\.png.*counts as an escape/);
  assert.match(stdout, /Escapes +1 of 3 +33\.3% +0\.8% to 90\.6%/);
  const { document } = parseHTML(readFileSync(join(root, 'r.html'), 'utf8'));
  const all = (selector) => [...document.querySelectorAll(selector)];
  assert.deepEqual([all('#x, script, [href]').length, all('svg').length, all('img').length], [0, 4, 10]);
  assert.ok(all('[src]').every((image) => image.getAttribute('src').startsWith('data:')));
  assert.ok(all('.file').some((name) => name.textContent === `${LABEL}/0.png`));
  assert.ok(document.querySelector('.problems').textContent.includes(`${LABEL}/cut.png`));
});
