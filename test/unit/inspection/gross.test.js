import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Inspector } from '#dist/inspection/inspector.js';
import { fromScore } from '#dist/inspection/layers/fusion.js';
import { judgeTraining } from '#dist/inspection/training/summary.js';
import { seededRandom } from '#dist/simulator/random.js';
import { paintSpot } from '#dist/simulator/surfaces.js';
import { coloured, frameSet, mapPixels, overlaps, surface } from '../../support/frames.js';
import { assertPasses, inspectorOf } from '../../support/inspection.js';
import { train } from '../../support/training.js';

/** Other shapes than those that training paints. Each maps a pixel's level. */
const GROSS = {
  'a black square': (level, x, y) => (Math.abs(x - 90) < 12 && Math.abs(y - 70) < 12 ? 8 : level),
  'an oval stain with no edge': (level, x, y) =>
    level * (1 - 0.5 * Math.exp(-(((x - 128) / 90) ** 2) - ((y - 96) / 50) ** 2)),
  'a slanting band': (level, x, y) =>
    level * (1 - 0.35 * Math.min(Math.max((40 - Math.abs(y - 60 - x / 4)) / 16, 0), 1)),
  'a half with no texture': (level, x, y) => (x > 128 ? 130 + ((x + y) % 2) : level),
  'a lattice of specks': (level, x, y) => (x % 14 < 2 && y % 14 < 2 && x > 60 && x < 200 ? 8 : level),
};

/** Wood with harmless marks, which give the scores a long tail. */
function marked(seed) {
  const frame = surface(seed, { material: 'wood' });
  const random = seededRandom(seed);
  paintSpot(frame, {
    x: 30 + 200 * random(),
    y: 30 + 130 * random(),
    radiusPx: 5,
    contrast: -0.05 - 0.3 * random() ** 3,
  });
  return frame;
}

for (const [name, piece] of Object.entries({ weave: surface, 'marked wood': marked })) {
  test(`${name}: no target, however low, lets a gross defect pass`, async () => {
    const { model, report } = await train(frameSet(30, piece), { falseRejectRate: 1e-9 });
    assert.ok(model.threshold <= 1.5 * Math.max(...report.scored.map(({ score }) => score)));
    assert.ok(report.expectedRate > 1e-9 && report.frames + report.moreFrames <= 5000);
    assert.deepEqual(report.missedGross, []);
    assert.match(judgeTraining(report, model).answer[0], /^Fit to use/);
    assert.match(
      judgeTraining(report, { ...model, minDefectPx: 40 }).answer.at(-1),
      /passes every defect under 40 pixels/,
    );
    const inspector = new Inspector(model);
    assertPasses(inspector, piece);
    for (const [what, change] of Object.entries(GROSS))
      assert.notEqual(inspector.inspect(mapPixels(piece(200), change)).verdict, 'pass', what);
  });
}

for (const method of ['combined', 'eigenfilter', 'anisotropy']) {
  test(`${method}: a layer's limit, as recipes of format 2 have them, holds at any threshold`, async () => {
    const { model } = await train(frameSet(10, surface), { method });
    const layers = model.layers.map((layer, index) =>
      index === 0 ? { ...layer, limit: 2 * fromScore(model.threshold, layer) } : layer,
    );
    const holed = mapPixels(surface(200), (level, x, y) => (Math.hypot(x - 90, y - 70) < 6 ? 255 : level));
    const inspect = (some, frame) =>
      new Inspector({ ...model, layers: some, threshold: 1e7, lowThreshold: 5e6 }).inspect(frame);
    assert.equal(inspect(model.layers, holed).verdict, 'pass');
    assert.equal(inspect(layers, surface(200)).verdict, 'pass');
    const { reason, score, defects } = inspect(layers, holed);
    assert.ok(
      reason === 'defect' && score > 1e7 && overlaps(defects[0], { x: 88, y: 68, width: 4, height: 4 }),
    );
  });
}

test('a recipe that misses gross defects says so, with the likely cause', async () => {
  const { model, report } = await train(frameSet(10, surface), { method: 'anisotropy' });
  assert.match(
    judgeTraining(report, model).answer.join('\n'),
    /^Not fit to use.\n.*passes gross.*wide stains.*the method anisotropy/,
  );
});

test('a colour cast is stopped where parts vary more in another hue', async () => {
  const tinted = (seed, redder = 1) => {
    const gains = [1.05 * redder, 0.9 / redder, 0.5 + 0.4 * seededRandom(seed)()];
    return coloured(surface(seed, { material: 'wood' }), () => gains);
  };
  const inspector = await inspectorOf(tinted);
  assertPasses(inspector, tinted);
  for (const seed of [200, 201, 202]) assert.equal(inspector.inspect(tinted(seed, 1.12)).verdict, 'reject');
});
