import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { readImage } from '#dist/imaging/files/read.js';
import { seededRandom } from '#dist/simulator/random.js';
import { runCli } from '../../support/cli.js';
import { surface, writeFrames } from '../../support/frames.js';
import { drawPart, materialOf, rectangle } from '../../support/parts.js';
import { scratchFolder } from '../../support/scratch.js';
import { QUICK } from '../../support/training.js';

const root = scratchFolder();
const flawline = (...args) => runCli(args, { cwd: root });
const tile = (seed, bitePx = 0) =>
  drawPart({
    ...{ width: 192, height: 160, x: 80 + seed, y: 80, random: seededRandom(seed) },
    material: materialOf(surface(seed)),
    cover: (u, v) => rectangle(u, v, 120) * (1 - (bitePx && rectangle(u, v - 60, 40, 2 * bitePx))),
  });

test('train draws what it inspects and states its tolerances, and a bite is measured in millimetres', async () => {
  await writeFrames(join(root, 'good'), 12, tile);
  await writeFrames(join(root, 'bitten'), 1, () => tile(20, 20));
  const scale = ['--mm-per-px', '0.5', '--edge-tolerance-mm', '2'];
  const { stdout } = await flawline('train', 'good', '-o', 'tile.recipe', ...scale, ...QUICK);
  assert.match(
    stdout,
    /leaves out 5[78]% of the picture[^]*edge may be off by 4 px \(2 mm\).*smallest chip.* [56] px/,
  );
  const { pixels, width } = await readImage(join(root, 'tile.recipe.png'));
  const blueness = (x, y) => pixels[3 * (y * width + x) + 2] - pixels[3 * (y * width + x)];
  assert.deepEqual([blueness(2, 2) > 100, blueness(90, 80)], [true, 0]);

  const { defects, part } = JSON.parse(
    (await flawline('inspect', '--recipe', 'tile.recipe', '--json', 'bitten')).stdout,
  );
  const errorsMm = [defects[0].length_mm - 20, defects[0].depth_mm - 10, part.width_mm - 60].map(Math.abs);
  assert.ok(defects[0].kind === 'chip' && Math.max(...errorsMm) <= 1, JSON.stringify([defects, part]));
  const tooFine = await flawline(
    'tune',
    '--recipe',
    'tile.recipe',
    '-o',
    'new.recipe',
    '--size-tolerance-mm',
    '0.1',
  );
  assert.deepEqual([tooFine.code, /at least half a pixel/.test(tooFine.stderr)], [2, true]);
});
