import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Inspector } from '#dist/inspection/inspector.js';
import { between, seededRandom } from '#dist/simulator/random.js';
import { paintCrack, paintSpot } from '#dist/simulator/surfaces.js';
import { frameSet, greyFrame, mapPixels, overlaps, surface } from '../../support/frames.js';
import { assertFinds, assertPasses, inspectorOf } from '../../support/inspection.js';
import { train } from '../../support/training.js';

const SIZE = { width: 400, height: 304 };

/** Material where `covers(x, y)`, and a noisy belt elsewhere. */
function onBelt(seed, material, beltLevel, covers) {
  const random = seededRandom(seed + 5000);
  return mapPixels(surface(seed, { ...SIZE, material, vignetting: 0.2 }), (level, x, y) =>
    covers(x, y) ? level : beltLevel + 6 * random(),
  );
}

/** A 280x200 tile, shifted and turned a little. `missing` takes places from the tile's top left corner. */
function tile(seed, material, missing = () => false) {
  const random = seededRandom(seed + 9000);
  const [centreX, centreY, angle] = [
    between(random, 175, 225),
    between(random, 135, 170),
    between(random, -0.08, 0.08),
  ];
  return onBelt(seed, material, 22, (x, y) => {
    const u = (x - centreX) * Math.cos(angle) + (y - centreY) * Math.sin(angle) + 140;
    const v = (y - centreY) * Math.cos(angle) - (x - centreX) * Math.sin(angle) + 100;
    return u >= 0 && u < 280 && v >= 0 && v < 200 && !missing(u, v);
  });
}

/** For each fault: what is missing from the tile, and the reason that it must get. */
const MISSING = {
  'a chipped corner': [(u, v) => u + v < 24, 'defect'],
  'a round chip': [(u, v) => Math.hypot(u - 280, v - 200) < 20, 'defect'],
  'a notch': [(u, v) => Math.abs(u - 150) < 8 && v < 14, 'defect'],
  'a strip off one side': [(u) => u < 30, 'defect'],
  'half the part': [(u) => u > 140, 'defect'],
};

/** The box around the pixels that were material, and now show the belt. */
function changedBox(before, after) {
  const changed = [...before.pixels.keys()].filter((at) => before.pixels[at] > 40 && after.pixels[at] <= 28);
  const [xs, ys] = [changed.map((at) => at % SIZE.width), changed.map((at) => Math.floor(at / SIZE.width))];
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return { x, y, width: Math.max(...xs) - x + 1, height: Math.max(...ys) - y + 1 };
}

for (const [method, material] of [
  ['combined', 'granite'],
  ['combined', 'weave'],
  ['eigenfilter', 'wood'],
]) {
  test(`${method}, ${material}: a tile may lie anywhere on the belt, but must be whole`, async () => {
    const inspector = await inspectorOf((seed) => tile(seed, material), { method });
    assertPasses(inspector, (seed) => tile(seed, material));
    for (const [what, [missing, expected]] of Object.entries(MISSING)) {
      for (const seed of [200, 201, 202]) {
        const [whole, broken] = [tile(seed, material), tile(seed, material, missing)];
        const { reason, defects } = inspector.inspect(broken);
        assert.equal(inspector.inspect(whole).reason, 'ok');
        assert.equal(reason, expected, what);
        if (reason === 'defect')
          assert.ok(overlaps(defects[0], changedBox(whole, broken)), `${what}: its place`);
      }
    }
    assert.equal(inspector.inspect(tile(200, material, () => true)).reason, 'too_little_material');
    assertFinds(inspector, tile(203, material), paintSpot, { x: 200, y: 150, radiusPx: 9, contrast: -0.85 });
  });
}

test("a web's edge may wander against a white margin, but not tear", async () => {
  const web = (seed, torn = () => false) => {
    const random = seededRandom(seed + 9000);
    const [offset, phase] = [between(random, 30, 90), between(random, 0, 7)];
    return onBelt(seed, 'weave', 248, (x, y) => {
      const inside = x - offset - 5 * Math.sin(phase + y / 90);
      return inside > 0 && !torn(inside, y);
    });
  };
  const inspector = await inspectorOf(web);
  assertPasses(inspector, web);
  const torn = web(200, (inside, y) => inside < 30 - Math.abs(y - 150));
  const tear = assertFinds(inspector, torn, () => ({ x: 30, y: 145, width: 100, height: 10 }));
  assert.ok(tear.width < 80 && tear.height < 120, JSON.stringify(tear));
  assertFinds(inspector, web(201), paintCrack, { x: 130, y: 80, angleDeg: 10, lengthPx: 60, widthPx: 1 });
});

const AREAS = {
  rectangles: [
    { x: 0, y: 0, width: 96, height: 192 },
    { x: 160, y: 0, width: 96, height: 192 },
  ],
  mask: greyFrame(256, 192, (x) => (x < 96 || x >= 160 ? 255 : 0)),
};

for (const [kind, area] of Object.entries(AREAS)) {
  test(`only what the ${kind} cover is inspected`, async () => {
    const inspector = await inspectorOf(surface, { area });
    assertPasses(inspector, (seed) =>
      mapPixels(surface(seed), (level, x, y) => (x >= 96 && x < 160 ? (x * y) % 256 : level)),
    );
    assertFinds(inspector, surface(200), paintSpot, { x: 163, y: 100, radiusPx: 6 });
    const { columns, cellPx, values } = inspector.inspect(surface(201)).map;
    const isLeftOut = (cell) => (cell % columns) * cellPx >= 96 && (cell % columns) * cellPx < 160;
    assert.deepEqual(
      [...values.keys()].filter((cell) => values[cell] === -Infinity),
      [...values.keys()].filter(isLeftOut),
    );
  });
}

test('an area outside the frame, or too narrow for a window, is refused', async () => {
  const learn = (box) => train(frameSet(10, surface), { area: [box] });
  await assert.rejects(learn({ x: 200, y: 0, width: 100, height: 100 }), /outside the 256x192 frame/);
  await assert.rejects(learn({ x: 16, y: 0, width: 16, height: 190 }), /too narrow/);
});

test('a board split along its length, or marked on its outermost pixels, does not pass', async () => {
  const board = (seed, isGone = () => false) =>
    onBelt(seed, 'wood', 22, (x) => x >= 61 && x < 339 && !isGone(x));
  const { model } = await train(frameSet(40, board));
  const inspector = new Inspector(model);
  const rimOnly = new Inspector({
    ...model,
    layers: model.layers.filter(({ grid, feature }) => grid === 'outline' && feature === 4),
  });
  assertPasses(inspector, board);
  for (const widthPx of [6, 16, 40])
    assert.equal(
      inspector.inspect(board(200, (x) => x >= 176 && x < 176 + widthPx)).verdict,
      'reject',
      `${widthPx}`,
    );
  for (const x of [63, 336]) {
    const marked = board(201);
    paintSpot(marked, { x, y: 150, radiusPx: 3, contrast: 0.95 });
    assertFinds(inspector, marked, () => ({ x: x - 12, y: 146, width: 24, height: 8 }));
    assert.equal(rimOnly.inspect(marked).reason, 'defect', 'the layer of the rim sees it');
  }
});
