import assert from 'node:assert/strict';
import { test } from 'node:test';
import { colourDifference } from '#dist/inspection/frame-checks/colour.js';
import { Inspector } from '#dist/inspection/inspector.js';
import { tune } from '#dist/inspection/training/tune.js';
import { seededRandom } from '#dist/simulator/random.js';
import { paintCrack } from '#dist/simulator/surfaces.js';
import { coloured, frameSet, mapPixels, surface } from '../../support/frames.js';
import { train } from '../../support/training.js';

const PATCH = { x: 216, y: 0, width: 40, height: 40 };

/** Cloth of this shade under this light, with a grey card or a margin where `isOther` says. */
function scene(seed, { shade = 1, light = 1 }, isOther) {
  const random = seededRandom(seed);
  return mapPixels(
    surface(seed),
    (level, x, y) => light * (isOther(x, y) ? 40 : shade * level) + 2 * random() - 1,
  );
}

const REFERENCES = {
  'a patch': [(x, y) => x >= PATCH.x && y < PATCH.height, { reference: PATCH }],
  'a background': [(x) => x >= 216, {}],
};

for (const [name, [isOther, options]] of Object.entries(REFERENCES)) {
  test(`with ${name} in view, a fading lamp is followed and a darker material is stopped`, async () => {
    const { model } = await train(
      frameSet(30, (seed) => scene(seed, {}, isOther)),
      options,
    );
    const inspector = new Inspector(model);
    const inspect = (change) =>
      Array.from({ length: 40 }, (_, index) => inspector.inspect(scene(100 + index, change, isOther)));
    const [bright, faded] = [inspect({}), inspect({ light: 0.7 })];
    assert.ok(faded.filter(({ verdict }, index) => verdict !== bright[index].verdict).length <= 2);
    assert.ok(Math.abs(faded[0].measures.light - 0.7) < 0.02 && faded[0].measures.deltaE < 5);
    assert.deepEqual(
      new Set(inspect({ shade: 0.62 }).map(({ reason }) => reason)),
      new Set(['wrong_material']),
    );
  });
}

test('a patch that is black, on the material, too small or outside the frame is refused', async () => {
  const black = frameSet(10, (seed) =>
    mapPixels(surface(seed), (level, x, y) => (x >= 216 && y < 40 ? 2 : level)),
  );
  for (const frames of [black, frameSet(10, surface)])
    await assert.rejects(train(frames, { reference: PATCH }), /does not show the light/);
  await assert.rejects(train(black, { reference: { ...PATCH, width: 8 } }), /at least 16 pixels/);
  await assert.rejects(train(black, { reference: { ...PATCH, x: 240 } }), /outside the 256x192 frame/);
});

const dyed = (seed, gains = [1, 0.8, 0.6]) => coloured(surface(seed), () => gains);
const cloth = (await train(frameSet(30, dyed))).model;

test('a material that darkens slowly is stopped at the same shade as one that does so at once', () => {
  const shades = Array.from({ length: 46 }, (_, step) => 1 - step / 100);
  const reasonAt = (inspector, shade) =>
    inspector.inspect(dyed(100, [shade, 0.8 * shade, 0.6 * shade])).reason;
  const running = new Inspector(cloth);
  const slow = shades.map((shade) => reasonAt(running, shade));
  assert.deepEqual([slow[0], slow.at(-1) === 'ok'], ['ok', false]);
  assert.deepEqual(
    slow,
    shades.map((shade) => reasonAt(new Inspector(cloth), shade)),
  );
});

test("the colour difference is CIEDE2000 of the frame's mean sRGB, and a tolerance stops what exceeds it", async () => {
  // Pairs 1 and 17 of Sharma, Wu and Dalal's test data.
  assert.equal(colourDifference([50, 2.6772, -79.7751], [[50, 0, -82.7485]]).toFixed(4), '2.0425');
  assert.equal(colourDifference([50, 2.5, 0], [[73, 25, -18]]).toFixed(4), '27.1492');
  const even = (seed, rgb) => {
    const grey = surface(seed, { vignetting: 0 });
    const level = grey.pixels.reduce((sum, value) => sum + value, 0) / grey.pixels.length;
    return coloured(grey, () => rgb.map((value) => value / level));
  };
  const { model } = await train(
    frameSet(12, (seed) => even(seed, [139, 69, 19])),
    { tolerances: { deltaE: 2 } },
  );
  // The colour that CSS calls saddle brown.
  assert.ok(
    colourDifference([37.47, 26.44, 40.98], model.frameLimits.colours) < 0.3,
    String(model.frameLimits.colours),
  );
  const inspector = new Inspector(model);
  const [near, far] = [141, 151].map((red) => inspector.inspect(even(100, [red, 69, 19])));
  assert.ok(near.measures.deltaE < 1 && far.measures.deltaE > 2);
  assert.deepEqual([near.reason === 'wrong_material', far.reason], [false, 'wrong_material']);
});

test('tuning learns a new dye lot and keeps the old one, and fails on another material', async () => {
  const lot = (seed) => dyed(seed, [0.7, 0.56, 0.42]);
  const { model, chosen, newLot } = await tune(cloth, { good: frameSet(20, (seed) => lot(100 + seed)) });
  assert.ok(newLot.length === 20 && chosen.goodRejected <= 1);
  const reasons = [cloth, model].flatMap((some) =>
    [dyed(200), lot(200)].map((frame) => new Inspector(some).inspect(frame).reason),
  );
  assert.deepEqual(reasons, ['ok', 'wrong_material', 'ok', 'ok']);
  const stray = await tune(cloth, {
    good: frameSet(12, (seed) => (seed === 0 ? lot(100) : dyed(100 + seed))),
  });
  assert.deepEqual(stray.model.frameLimits.shade, cloth.frameLimits.shade, 'one image is no lot');
  const stone = frameSet(10, (seed) => coloured(surface(seed, { material: 'granite' }), () => [1, 0.8, 0.6]));
  await assert.rejects(tune(cloth, { good: stone }), /10 of 10 would still be stopped/);
});

test('a crack in a piece of the wrong shade keeps its kind and its place', () => {
  const frame = dyed(100, [0.7, 0.56, 0.42]);
  paintCrack(frame, { x: 128, y: 96, angleDeg: 30, lengthPx: 90, widthPx: 2 });
  const { reason, defects } = new Inspector(cloth).inspect(frame);
  assert.deepEqual([reason, defects[0].kind], ['defect', 'crack']);
});

test('ten frames of a smooth part that stands still count as one', async () => {
  const still = (seed) => {
    const random = seededRandom(seed);
    const level = (x, y) => (Math.abs(x - 128) < 80 && Math.abs(y - 96) < 60 ? 150 + x / 50 : 25);
    return mapPixels(surface(0), (_, x, y) => level(x, y) + 3.5 * (random() - 0.5));
  };
  await assert.rejects(train(frameSet(10, still)), /found 1, not counting copies/);
});
