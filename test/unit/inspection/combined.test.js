import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Inspector } from '#dist/inspection/inspector.js';
import { MATERIALS, paintCrack, paintSpot, paintStain } from '#dist/simulator/surfaces.js';
import { coloured, frameSet, surface } from '../../support/frames.js';
import { assertFinds, assertPasses, inspectorOf } from '../../support/inspection.js';
import { train } from '../../support/training.js';

for (const material of MATERIALS) {
  const piece = (seed) => surface(seed, { material });
  const inspector = await inspectorOf(piece);

  test(`${material}: good pieces pass`, () => assertPasses(inspector, piece));

  test(`${material}: a one-pixel crack is found at any angle, with its length and direction`, () => {
    for (let angleDeg = 0; angleDeg < 180; angleDeg += 7) {
      const crack = { x: 128, y: 96, angleDeg, lengthPx: 120, widthPx: 1, seed: angleDeg };
      const found = assertFinds(inspector, piece(200 + angleDeg), paintCrack, crack);
      const turn = Math.abs(((found.angle_deg + angleDeg + 90) % 180) - 90);
      assert.ok(
        found.kind === 'crack' && turn <= 15 && found.length_px <= 150,
        JSON.stringify({ crack, found }),
      );
    }
  });

  test(`${material}: bright cracks, and defects that touch the frame's edge, are found`, () => {
    assertFinds(inspector, piece(1), paintCrack, {
      x: 100,
      y: 90,
      angleDeg: 30,
      lengthPx: 90,
      widthPx: 2,
      contrast: 0.8,
    });
    for (const [x, y] of [
      [0, 0],
      [255, 191],
      [255, 60],
      [90, 0],
      [0, 130],
      [170, 191],
    ]) {
      assertFinds(inspector, piece(300 + x), paintSpot, { x, y, radiusPx: 12 });
    }
  });

  test(`${material}: a spot and an area are told apart`, () => {
    assert.equal(assertFinds(inspector, piece(2), paintSpot, { x: 70, y: 70, radiusPx: 6 }).kind, 'spot');
    assert.equal(assertFinds(inspector, piece(3), paintStain, { x: 130, y: 96, radiusPx: 45 }).kind, 'area');
  });
}

test('a stain of another hue and the same brightness is found', async () => {
  const tinted = (seed, stained = () => false) =>
    coloured(surface(seed), (x, y) => (stained(x, y) ? [0.85, 1.02, 0.9] : [1.1, 0.92, 0.75]));
  const inspector = await inspectorOf(tinted);
  assertPasses(inspector, tinted);
  assertFinds(
    inspector,
    tinted(200, (x, y) => Math.hypot(x - 50, y - 50) < 9),
    () => ({ x: 41, y: 41, width: 18, height: 18 }),
  );
  assert.equal(inspector.inspect(tinted(201, () => true)).reason, 'wrong_material');
});

test('defects under the minimum size are ignored, and sizes come in millimetres', async () => {
  const inspector = await inspectorOf(surface, { minDefectPx: 32, mmPerPx: 0.25 });
  const speckled = surface(200);
  paintSpot(speckled, { x: 40, y: 40, radiusPx: 3 });
  const { verdict, score, threshold } = inspector.inspect(speckled);
  assert.ok(verdict === 'pass' && score <= threshold);
  const found = assertFinds(inspector, speckled, paintCrack, {
    x: 160,
    y: 140,
    angleDeg: 0,
    lengthPx: 120,
    widthPx: 2,
  });
  assert.deepEqual([found.width_mm, found.length_mm], [found.width / 4, found.length_px / 4]);
  assert.ok(Math.abs(found.length_mm - 30) < 6, `${found.length_mm}`);
});

test('defective training images are named, and do not blind the recipe', async () => {
  const crack = { x: 100, y: 100, angleDeg: 40, lengthPx: 80, widthPx: 1.5 };
  const spoil = {
    3: (frame) => paintCrack(frame, crack),
    17: (frame) => paintCrack(frame, crack),
    18: (frame) => paintSpot(frame, { x: 30, y: 150, radiusPx: 6 }),
    31: (frame) => frame.pixels.fill(3),
  };
  const { model, report } = await train(
    frameSet(40, (seed) => {
      const frame = surface(seed);
      spoil[seed]?.(frame);
      return frame;
    }),
  );
  assert.deepEqual(
    report.suspects.map(({ name, reason }) => `${name} ${reason}`),
    ['frame3 defect', 'frame17 defect', 'frame18 defect', 'frame31 blank'],
  );
  assert.ok(model.threshold < 1.3 * (await train(frameSet(40, surface))).model.threshold);
  assertFinds(new Inspector(model), surface(200), paintCrack, crack);
});

test('an option that the method would ignore is refused', async () => {
  const learn = (method, methodOptions) => train(frameSet(10, surface), { method, methodOptions });
  await assert.rejects(
    learn('combined', { windowPx: 32 }),
    /--window can be chosen only with the method eigenfilter/,
  );
  await assert.rejects(learn('anisotropy', { stepPx: '3' }), /--step: it must divide the window of 16/);
  await assert.rejects(learn('anisotropy', { sigmas: '3,6' }), /--sigmas: .*no larger than the first/);
});

test('a rate far beyond what a few frames show does not blind the recipe', async () => {
  const piece = (seed) => surface(seed, { width: 160, height: 120 });
  const few = frameSet(20, (index) => piece(20 + index));
  const inspector = new Inspector((await train(few, { falseRejectRate: 1 / 108_000 })).model);
  assertFinds(inspector, piece(999), paintCrack, { x: 80, y: 60, angleDeg: 30, lengthPx: 80, widthPx: 3 });
});

test('a score that overflows is an error, and no pass', async () => {
  const { model } = await train(frameSet(10, surface));
  const layers = model.layers.map((layer) => ({ ...layer, knee: 1e-9, slope: 1e300 }));
  const { verdict, reason, score } = new Inspector({ ...model, layers }).inspect(surface(100));
  assert.deepEqual([verdict, reason, score], ['error', 'score_not_finite', null]);
});

test("a verdict follows the recipe's rules, and not those of the code", async () => {
  const { model } = await train(frameSet(10, surface));
  const frame = surface(100);
  paintSpot(frame, { x: 70, y: 70, radiusPx: 6 });
  const kindUnder = (rules) => new Inspector({ ...model, rules }).inspect(frame).defects[0].kind;
  assert.deepEqual([kindUnder(model.rules), kindUnder({ ...model.rules, maxSpotPx: 4 })], ['spot', 'area']);
});
