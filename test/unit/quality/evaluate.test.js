import assert from 'node:assert/strict';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import sharp from 'sharp';
import { encodePng } from '#dist/imaging/files/png.js';
import { listTestImages } from '#dist/quality/evaluation/dataset.js';
import { evaluate } from '#dist/quality/evaluation/evaluate.js';
import { flawOf, readMask } from '#dist/imaging/files/mask.js';
import { outlineTruth } from '#dist/quality/evaluation/report/cases.js';
import { greyFrame, writeFrames } from '../../support/frames.js';
import { scratchFolder } from '../../support/scratch.js';

const SIDE = 16;
const square = (inside, outside = 0) =>
  greyFrame(SIDE, SIDE, (x, y) => (x >= 3 && x < 9 && y >= 5 && y < 11 ? inside : outside));

/** Takes each grey level for a score, and refuses a black frame. */
const byBrightness = {
  inspect({ pixels }) {
    const score = Math.max(...pixels);
    if (score === 0) return { verdict: 'error', reason: 'dark', score: null, map: null };
    const map = { columns: SIDE, rows: SIDE, features: 1, cellPx: 1, values: Float32Array.from(pixels) };
    return score > 100
      ? { verdict: 'reject', reason: 'defect', score, map }
      : { verdict: 'pass', reason: 'ok', score, map };
  },
};

/** Evaluates folders of frames, each given by its peak score, after `damage` has been at their files. */
async function evaluatePeaks(peaksByLabel, damage) {
  const root = scratchFolder();
  for (const [label, peaks] of Object.entries(peaksByLabel)) {
    await writeFrames(join(root, 'test', label), peaks.length, (i) =>
      square(peaks[i], Math.min(peaks[i], 10)),
    );
    await writeFrames(join(root, 'ground_truth', label), peaks.length, () => square(255));
  }
  await damage?.((path) => join(root, path));
  return evaluate(await listTestImages(root), byBrightness);
}

test('each label has its own AUROC and escapes', async () => {
  const { imageAuroc, labels, falseRejects } = await evaluatePeaks({
    good: [20, 120],
    hole: [200, 150],
    stain: [50, 15],
  });
  assert.deepEqual([imageAuroc, falseRejects.count], [5 / 8, 1]);
  assert.deepEqual(
    labels.map((one) => [one.label, one.imageAuroc, one.escapes.count]),
    [
      ['hole', 1, 0],
      ['stain', 0.25, 2],
    ],
  );
});

test('an error is a false reject on a good image and a catch on a defective one, and ranks worst', async () => {
  const { imageAuroc, falseRejects, escapes } = await evaluatePeaks({ good: [20, 0], hole: [200, 0] });
  assert.deepEqual([imageAuroc, falseRejects.count, escapes.count], [2.5 / 4, 1, 0]);
});

for (const [label, errors] of Object.entries({ good: [1, 0], hole: [0, 1] })) {
  test(`an unreadable image in test/${label} is named, and lowers every figure of a perfect run`, async () => {
    const { imageAuroc, pixels, falseRejects, escapes, problems } = await evaluatePeaks(
      { good: [20, 30], hole: [200, 150] },
      (at) => writeFileSync(at(`test/${label}/1.png`), 'no picture'),
    );
    assert.deepEqual([imageAuroc, falseRejects.count, escapes.count], [0.5, ...errors]);
    assert.ok(pixels.auroc < 0.8 && pixels.aupro < 0.8);
    assert.match(problems.join(), new RegExp(`test/${label}/1.png`));
  });
}

test('a mask that is missing, damaged or of another size is named, and the rest count', async () => {
  const { pixels, problems } = await evaluatePeaks({ good: [20], hole: [200, 200, 200, 200] }, async (at) => {
    rmSync(at('ground_truth/hole/0.png'));
    writeFileSync(at('ground_truth/hole/1.png'), 'no picture');
    writeFileSync(at('ground_truth/hole/2.png'), await encodePng(greyFrame(8, 8, () => 255)));
  });
  assert.match(problems.join('\n'), /^.*0\.png has no mask.*\n.*1\.png.*\n.*2\.png is 8x8.*$/);
  assert.deepEqual([pixels.auroc, pixels.aupro], [1, 1]);
});

test('without masks there are no pixel figures, and no complaint', async () => {
  const { pixels, problems } = await evaluatePeaks({ good: [20], hole: [200] }, (at) =>
    rmSync(at('ground_truth'), { recursive: true }),
  );
  assert.deepEqual([pixels, problems], [null, []]);
});

test('a mask means the same however it was saved', async () => {
  const expected = square(1).pixels;
  const painted = (...colour) =>
    sharp(Uint8Array.from([...expected].flatMap((bit) => colour.map((level) => bit * level))), {
      raw: { width: SIDE, height: SIDE, channels: colour.length },
    });
  const forms = {
    'ones.png': painted(1).toColourspace('b-w'),
    'white.png': painted(255).toColourspace('b-w'),
    'deep.png': painted(255).toColourspace('grey16'),
    'colour-ones.png': painted(1, 1, 1),
    'blue.png': painted(0, 0, 255),
    'palette.png': painted(128, 0, 0).png({ palette: true }),
    'alpha.png': painted(255, 0, 0, 255),
    'lossy.jpg': painted(255),
  };
  const folder = scratchFolder();
  for (const [name, image] of Object.entries(forms)) {
    await image.toFile(join(folder, name));
    assert.deepEqual((await readMask(join(folder, name))).defective, expected, name);
  }
});

test('the outline surrounds a defect and leaves it visible', () => {
  const pixels = new Uint8Array(3 * SIDE * SIDE);
  outlineTruth({ pixels }, { width: SIDE, height: SIDE, defective: square(1).pixels }, 1);
  const drawn = square(0).pixels.map((_, i) => Number(pixels[3 * i + 1] > 0));
  const ring = greyFrame(SIDE, SIDE, (x, y) =>
    Number(Math.max(Math.abs(x - 5.5), Math.abs(y - 7.5)) === 3.5),
  );
  assert.deepEqual(drawn, ring.pixels);
});

test('a mask that is empty, full or inverted cannot be right, and one of a wide band can', () => {
  const flaw = (marks) =>
    flawOf({ width: 10, height: 10, defective: Uint8Array.from({ length: 100 }, (_, at) => marks(at)) });
  assert.match(
    flaw(() => 0),
    /no defect/,
  );
  assert.match(
    flaw(() => 1),
    /every pixel/,
  );
  assert.match(
    flaw((at) => at !== 55),
    /inverted/,
  );
  assert.deepEqual([flaw((at) => at === 55), flaw((at) => at < 70)], [undefined, undefined]);
});
