import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Inspector } from '#dist/inspection/inspector.js';
import { lostSensitivity } from '#dist/inspection/painted/comparison.js';
import { acceptFrames } from '#dist/inspection/training/revise.js';
import { paintCrack, paintSpot } from '#dist/simulator/surfaces.js';
import { frameSet, mapPixels, surface } from '../../support/frames.js';
import { assertFinds } from '../../support/inspection.js';
import { train } from '../../support/training.js';

const learn = async (method) => (await train(frameSet(30, surface), { method })).model;
const accept = (model, frames) =>
  acceptFrames(
    model,
    frameSet(frames.length, (index) => frames[index]),
  );
const CRACK = { x: 120, y: 90, angleDeg: 90, lengthPx: 110, widthPx: 4, contrast: -0.9 };

function painted(seed, paint, mark) {
  const frame = surface(seed);
  paint(frame, mark);
  return frame;
}

for (const method of ['combined', 'eigenfilter', 'anisotropy']) {
  test(`${method} accepts a marked frame, leaves the old model alone, and still finds a crack`, async () => {
    const model = await learn(method);
    const speck = painted(100, paintSpot, { x: 80, y: 70, radiusPx: 5, contrast: 0.6 });
    const revised = await accept(model, [speck]);
    assert.equal(new Inspector(model).inspect(speck).verdict, 'reject');
    assert.equal(new Inspector(revised).inspect(speck).verdict, 'pass');
    assert.equal(revised.threshold, model.threshold);
    assertFinds(new Inspector(revised), surface(101), paintCrack, CRACK);
  });
}

test('blemishes like the marked one score lower elsewhere too, and a line across it is still found', async () => {
  const model = await learn('combined');
  const line = { x: 120, y: 60, angleDeg: 0, lengthPx: 100, widthPx: 1, contrast: -0.6 };
  const revised = new Inspector(await accept(model, [painted(100, paintCrack, line)]));
  for (const seed of [101, 102, 103, 104, 105]) {
    const alike = painted(seed, paintCrack, { ...line, y: seed, contrast: -0.45 });
    const [before, after] = [new Inspector(model), revised].map(
      (inspector) => inspector.inspect(alike).score,
    );
    assert.ok(after < 0.75 * before, `from ${before} to ${after}`);
  }
  assertFinds(revised, surface(106), paintCrack, { ...line, y: 90, angleDeg: 60 });
});

test('gross defects that are learnt as good cost much sensitivity, and a slight blemish little', async () => {
  const granite = (seed) => surface(seed, { material: 'granite' });
  const { model } = await train(frameSet(30, granite));
  const [slight, gross] = [granite(100), granite(100)];
  paintSpot(slight, { x: 36, y: 36, radiusPx: 2, contrast: -1 });
  paintSpot(gross, { x: 36, y: 36, radiusPx: 10, contrast: -1 });
  paintCrack(gross, { x: 128, y: 20, angleDeg: 0, lengthPx: 180, widthPx: 4, contrast: -1 });
  const lost = async (frame) =>
    lostSensitivity(
      model,
      await accept(model, [frame]),
      frameSet(1, () => frame),
    );
  const shares = [await lost(slight), await lost(gross)];
  assert.ok(shares[0] < 0.2 && shares[1] > 0.2, shares.join());
});

test('a dark frame cannot be learnt', async () => {
  const model = await learn('combined');
  await assert.rejects(accept(model, [mapPixels(surface(100), (level) => level / 10)]), /finds dark/);
});

test('a false reject is learnt on frames whose grids are a column short of the score map', async () => {
  const piece = (seed) => surface(seed, { width: 252, height: 124 });
  const { model: taught } = await train(frameSet(20, piece));
  const frame = piece(77);
  paintSpot(frame, { x: 225, y: 100, radiusPx: 7, contrast: 0.6 });
  const verdicts = [taught, await accept(taught, [frame])].map(
    (one) => new Inspector(one).inspect(frame).verdict,
  );
  assert.deepEqual(verdicts, ['reject', 'pass']);
});
