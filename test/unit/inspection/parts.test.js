import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Inspector } from '#dist/inspection/inspector.js';
import { judgeTraining } from '#dist/inspection/training/summary.js';
import { tune } from '#dist/inspection/training/tune.js';
import { createRecipe } from '#dist/recipes/recipe.js';
import { between, seededRandom } from '#dist/simulator/random.js';
import { coloured, frameSet, overlaps, surface } from '../../support/frames.js';
import { disc, draw, drawPart, materialOf, rectangle, SCENES } from '../../support/parts.js';
import { train } from '../../support/training.js';

const FRAMES = 16;
const SIZE = { width: 240, height: 200 };

const piece = (seed, material = 'weave', level = 150) =>
  materialOf(surface(seed, { material, width: 160, height: 160 }), level);

/** Through a stored recipe, so that the test shows that it holds all that is needed. */
async function teach(make, options) {
  const frames = Array.from({ length: FRAMES }, (_, seed) => make(seed));
  const { model, report } = await train(
    frameSet(FRAMES, (index) => frames[index]),
    options,
  );
  return { model, report, inspector: new Inspector(createRecipe('part', model).model) };
}

function assertMostPass(inspector, make) {
  const reasons = Array.from({ length: 20 }, (_, index) => inspector.inspect(make(100 + index)).reason);
  assert.ok(reasons.filter((reason) => reason !== 'ok').length <= 2, reasons.join());
}

const assertNear = (actual, expected, px, what) =>
  assert.ok(Math.abs(actual - expected) <= px, `${what}: ${actual}, not ${expected}`);

/** 120x90, with a hole off its middle, somewhere in the frame at any angle. */
function plate(seed, { missing = () => 0, width = 120, hasHole = true, size = SIZE, ...scene } = {}) {
  const random = seededRandom(seed);
  const place = {
    x: between(random, 100, 140),
    y: between(random, 90, 110),
    angleDeg: between(random, -180, 180),
  };
  const cover = (u, v) =>
    rectangle(u, v, width, 90) * (hasHole ? 1 - disc(u - 25, v + 10, 10) : 1) * (1 - missing(u, v));
  const all = { ...size, ...place, material: piece(seed), random, cover, ...scene };
  return Object.assign(drawPart(all), { place: all });
}

const plates = await teach(plate, { mmPerPx: 0.5 });

test("a part's size, place and angle are measured at any angle, in millimetres too", () => {
  const { inspector, report } = plates;
  assertMostPass(inspector, plate);
  const first = {
    seen: inspector.inspect(plate(100)).measures.part.angle_deg,
    true: plate(100).place.angleDeg,
  };
  for (let seed = 100; seed < 110; seed++) {
    const frame = plate(seed);
    const { part } = inspector.inspect(frame).measures;
    const [short, long] = [part.width_px, part.height_px].sort((a, b) => a - b);
    assertNear(long, 120, 1, 'length');
    assertNear(short, 90, 1, 'breadth');
    assertNear(part.width_mm, part.width_px / 2, 0.1, 'millimetres');
    assertNear(Math.hypot(part.x - frame.place.x, part.y - frame.place.y), 0, 1, 'place');
    const turnDeg = part.angle_deg - first.seen - (frame.place.angleDeg - first.true);
    assertNear(((turnDeg + 900) % 360) - 180, 0, 1, 'angle');
  }
  assertNear(report.area.leftOut, 0.8, 0.03, 'the share that is left out');
  assert.deepEqual([report.area.shape.holes, report.area.followsLight], [1, 'background']);
});

test('chips, burrs, a missing hole and a wrong size are named, and measured to two pixels', () => {
  const { inspector, report } = plates;
  const worst = (seed, fault) => {
    const { verdict, reason, defects } = inspector.inspect(plate(seed, fault));
    assert.deepEqual([verdict, reason], ['reject', 'defect']);
    return defects[0];
  };
  for (let seed = 100; seed < 108; seed++) {
    const [lengthPx, depthPx] = [8 + 3 * (seed - 100), 5 + (seed % 4) * 3];
    const bite = worst(seed, { missing: (u, v) => rectangle(u + 20, v - 45, lengthPx, 2 * depthPx) });
    assert.equal(bite.kind, 'chip');
    assertNear(bite.length_px, lengthPx, 2, 'length');
    assertNear(bite.depth_px, depthPx, 2, 'depth');
    assertNear(bite.depth_mm, depthPx / 2, 1, 'depth in millimetres');
    const size = worst(seed, { width: 126 });
    assert.equal(size.kind, 'size');
    assertNear(size.depth_px, 6, 2, 'error of size');
    const smallestPx = report.area.shape.smallestChipPx;
    assert.equal(worst(seed, { missing: (u, v) => disc(u + 60, v - 9, smallestPx + 1) }).kind, 'chip');
    assert.equal(worst(seed, { hasHole: false }).kind, 'missing_hole');
    const slug = (u, v) => rectangle(u, v, 120, 90) - disc(u - 25, v + 10, 10) + disc(u - 25, v + 10, 6);
    assert.equal(worst(seed, { cover: slug }).kind, 'missing_hole');
  }
  assert.ok(report.area.shape.smallestChipPx <= 4);
  const upright = { x: 120, y: 100, angleDeg: 0 };
  const corner = worst(100, { ...upright, missing: (u, v) => Number(u + v < -105 + 14) });
  ['x', 'y', 'width', 'height'].forEach((key, at) => assertNear(corner[key], [60, 55, 14, 14][at], 2, key));
  const cover = (u, v) =>
    Math.max(rectangle(u, v, 120, 90) * (1 - disc(u - 25, v + 10, 10)), disc(u, v - 45, 7));
  const burr = worst(100, { ...upright, cover });
  assert.ok(burr.kind === 'burr' && overlaps(burr, { x: 119, y: 148, width: 2, height: 2 }));
});

test('a crumb and a neighbour on its way in are ignored, but no part, half a view or a broken part passes', () => {
  const reasonOf = (scene) =>
    plates.inspector.inspect(plate(100, { x: 100, y: 100, angleDeg: 0, ...scene })).reason;
  const beside = (cover) => ({ belt: (x, y) => 25 + 125 * cover(x, y) });
  assert.equal(reasonOf(beside((x, y) => disc(x - 210, y - 30, 6))), 'ok');
  assert.equal(reasonOf(beside((x, y) => rectangle(x - 260, y - 100, 120, 90))), 'ok');
  assert.equal(reasonOf(beside((x, y) => disc(x - 205, y - 100, 24))), 'defect');
  assert.equal(reasonOf({ missing: () => 1 }), 'too_little_material');
  assert.equal(reasonOf({ x: 50 }), 'too_little_material');
  assert.equal(reasonOf({ missing: (u, v) => rectangle(u + 10, v, 20, 200) }), 'defect');
});

test('a tolerance lets smaller chips pass, also the search of the surface, and needs a shape', async () => {
  const { model } = await tune(plates.model, { tolerances: { edgePx: 8 } });
  const inspector = new Inspector(model);
  const verdicts = [6, 10].map(
    (px) => inspector.inspect(plate(100, { missing: (u, v) => disc(u, v - 45, px) })).verdict,
  );
  assert.deepEqual(verdicts, ['pass', 'reject']);
  const wide = new Inspector((await tune(plates.model, { tolerances: { edgePx: 15 } })).model);
  assert.equal(wide.inspect(plate(100, { hasHole: false })).defects[0].kind, 'missing_hole');
  await assert.rejects(
    train(frameSet(10, surface), { tolerances: { sizePx: 3 } }),
    /needs parts of one shape/,
  );
});

test('a faint spot is found beside the edge and beside a bar that runs across the part', async () => {
  const printed = (seed, spot = () => 0) =>
    plate(seed, {
      angleDeg: (seed % 9) - 4,
      shade: (u, v) => (1 - 0.85 * rectangle(u + 20, v, 6, 200)) * (1 - 0.5 * spot(u, v)),
    });
  const { inspector, report } = await teach(printed);
  assert.ok(report.area.shape.hasFeatures);
  // The widest windows fit in only some of these small parts, which must not upset their layers' scales.
  assert.deepEqual(report.suspects, []);
  assertMostPass(inspector, printed);
  for (const [u0, v0] of [
    [-10, 20],
    [-52, 0],
    [20, 37],
  ])
    assert.equal(
      inspector.inspect(printed(100, (u, v) => disc(u - u0, v - v0, 5))).reason,
      'defect',
      `${u0},${v0}`,
    );
});

test('a symmetric part at any angle is turned by its mark, and its small hole is known', async () => {
  const marked = (seed, { logo = 0.7, spot = 0, holePx = 5 } = {}) =>
    plate(seed, {
      cover: (u, v) => rectangle(u, v, 120, 90) * (1 - (holePx && disc(u, v, holePx))),
      shade: (u, v) => (1 - logo * rectangle(u - 30, v - 20, 24, 12)) * (1 - spot * disc(u + 30, v - 15, 6)),
    });
  const { inspector } = await teach(marked);
  assertMostPass(inspector, marked);
  for (let seed = 100; seed < 106; seed++) {
    const reasons = [{ logo: 0 }, { spot: 0.5 }, { holePx: 0 }].map(
      (fault) => inspector.inspect(marked(seed, fault)).reason,
    );
    assert.deepEqual(reasons, ['defect', 'defect', 'defect']);
  }
});

test('each of many parts is inspected, and none may be missing', async () => {
  const tray = (seed, { missing = () => 0, shiftPx = seed % 5, shade } = {}) => {
    const inTile = (px) => ((px + 600) % 60) - 30;
    const cover = (u, v) =>
      rectangle(u, v, 360, 300) * rectangle(inTile(u), inTile(v + 30), 36) * (1 - missing(u, v));
    return plate(seed, {
      x: 190 + shiftPx,
      y: 160,
      angleDeg: 0,
      cover,
      shade,
      size: { width: 384, height: 320 },
    });
  };
  const { inspector, report } = await teach(tray);
  const reasonOf = (missing) => inspector.inspect(tray(100, { missing })).reason;
  assert.equal(report.area.shape.leastParts, 30);
  const shade = (u, v) => 1 - 0.35 * rectangle(u - 30, v, 60);
  assert.notEqual(inspector.inspect(tray(100, { shade })).verdict, 'pass');
  assert.deepEqual(
    [reasonOf((u, v) => rectangle(u - 15, v, 30, 60)), reasonOf((u, v) => rectangle(u - 30, v, 60))],
    ['defect', 'too_little_material'],
  );
});

test('a smooth band that never moves is material', async () => {
  const banded = (seed) => {
    const cloth = piece(seed);
    return draw(256, 192, seededRandom(seed), (x, y) => (x < 70 ? 90 : cloth(x, y)));
  };
  const { area } = (await teach(banded)).report;
  assert.deepEqual([area.leftOut, area.belt], [0, 'doubtful']);
});

for (const name of ['bore', 'band', 'stripes', 'checks']) {
  test(`${name}: all material is inspected, and each piece counts`, async () => {
    const make = (seed, kind) =>
      SCENES[name].draw({ material: piece(seed), random: seededRandom(seed) }, kind);
    const { inspector, report } = await teach(make);
    assertNear(report.area.leftOut, name === 'bore' ? 0.29 : 0, 0.01, 'the share that is left out');
    assert.equal(report.copies, 0);
    assertMostPass(inspector, make);
    for (let seed = 100; seed < 105; seed++)
      assert.equal(inspector.inspect(make(seed, SCENES[name].kinds[0])).reason, 'defect');
  });
}

test('a belt as bright as the parts is told from them once it has been shown empty', async () => {
  const belt = (seed) => piece(500 + seed);
  const make = (seed, fault) => plate(seed, { material: piece(seed, 'wood'), belt: belt(seed), ...fault });
  const empty = frameSet(6, (seed) => draw(SIZE.width, SIZE.height, seededRandom(seed), belt(50 + seed)));
  const { inspector } = await teach(make, { empty });
  assertMostPass(inspector, make);
  assert.equal(
    inspector.inspect(make(100, { missing: (u, v) => disc(u, v - 45, 12) })).defects[0].kind,
    'chip',
  );
  await assert.rejects(
    teach((seed) => draw(SIZE.width, SIZE.height, seededRandom(seed), belt(seed)), { empty }),
    /look like the empty belt/,
  );
  await assert.rejects(
    teach(make, { empty: frameSet(2, surface) }),
    /is 256x192; the good images are 240x200/,
  );
});

test('a smooth part on a rough belt is not taken for a hole: all is inspected, and training says so', async () => {
  const make = (seed) => plate(seed, { material: piece(seed, 'wood', 60), belt: piece(500 + seed) });
  const { report, model } = await teach(make);
  assert.deepEqual([report.area.leftOut, report.area.belt], [0, 'doubtful']);
  const shown = { ...report, area: { ...report.area, belt: 'not_found' } };
  assert.match(
    judgeTraining(shown, model).answer.join(' '),
    /Not fit.*cannot tell the material from the empty belt/,
  );
});

test('a green belt is told from a part of its brightness and texture by its colour', async () => {
  const green = [0.75, 1.2, 0.75];
  const make = (seed, missing = () => 0) => {
    const isPart = (x, y) => rectangle(x - 115 - (seed % 10), y - 100, 120, 90) * (1 - missing(x, y)) > 0.5;
    return coloured(surface(seed, SIZE), (x, y) => (isPart(x + 0.5, y + 0.5) ? [1, 1, 1] : green));
  };
  const { inspector } = await teach(make, { empty: frameSet(4, (seed) => make(50 + seed, () => 1)) });
  assert.equal(inspector.inspect(make(100, (x, y) => disc(x - 120, y - 55, 6))).defects[0].kind, 'chip');
});
