import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Inspector } from '#dist/inspection/inspector.js';
import { between, seededRandom } from '#dist/simulator/random.js';
import { paintCrack, paintSpot, paintStain } from '#dist/simulator/surfaces.js';
import { frameSet, mapPixels, surface } from '../../support/frames.js';
import { train } from '../../support/training.js';

const near = (measured, truth) => Math.abs(measured - truth) <= Math.max(2, 0.1 * truth);

for (const material of ['weave', 'wood']) {
  const piece = (seed) => surface(seed, { material, width: 400, height: 304 });
  const { model, report } = await train(frameSet(20, piece), { mmPerPx: 0.25, findLimits: true });
  const inspector = new Inspector(model);

  test(`${material}: a square has its true box, area and contrast, wherever it falls on the cells`, () => {
    for (const [shift, sidePx] of [8, 13, 24, 40, 64, 100].entries()) {
      const [left, top] = [70 + shift, 47 - shift];
      const inside = (x, y) => x >= left && x < left + sidePx && y >= top && y < top + sidePx;
      const frame = mapPixels(piece(200 + shift), (level, x, y) => (inside(x, y) ? 0.25 * level : level));
      const inspection = inspector.inspect(frame);
      const [found] = inspection.defects;
      const what = JSON.stringify(found);
      assert.ok(
        near(found.width, sidePx) && near(found.height, sidePx) && Math.abs(found.x - left) <= 2,
        what,
      );
      assert.ok(near(Math.sqrt(found.area_px), sidePx) && near(4 * Math.sqrt(found.area_mm2), sidePx), what);
      assert.ok(Math.abs(found.contrast + 0.75) < 0.1, what);
      assert.equal(found.kind, sidePx <= 56 ? 'spot' : 'area');
      const mask = inspector.mask(inspection, frame);
      const wrong = mask.pixels.filter(
        (level, at) => at % 400 < 250 && level > 0 !== inside(at % 400, Math.floor(at / 400)),
      );
      assert.ok(wrong.length <= 3 * sidePx, `${wrong.length} wrong pixels in the mask of ${sidePx}`);
    }
  });

  test(`${material}: a bent crack has its course, and the length along it`, () => {
    const offArc = (x, y) => Math.abs(Math.hypot(x - 128, y - 150) - 80);
    const frame = mapPixels(piece(200), (level, x, y) => (offArc(x, y) < 1.5 && y < 110 ? 8 : level));
    const [{ kind, length_px, course }] = inspector.inspect(frame).defects;
    assert.ok(kind === 'crack' && near(length_px, (80 * 2 * Math.PI) / 3), `${kind} ${length_px}`);
    assert.ok(
      course.length > 5 && course.slice(1, -1).every(([x, y]) => offArc(x, y) < 3),
      JSON.stringify(course),
    );
  });

  test(`${material}: a defect at a reported limit is caught on new frames`, () => {
    const random = seededRandom(1);
    const painters = {
      spot: (frame, mark, px) => paintSpot(frame, { ...mark, radiusPx: px / 2 }),
      stain: (frame, mark, px) => paintStain(frame, { ...mark, radiusPx: px / 2 }),
      crack: (frame, mark, px) => paintCrack(frame, { ...mark, lengthPx: px, widthPx: 2 }),
    };
    const limits = report.detectionLimits.filter(({ size_px }) => size_px !== null);
    assert.deepEqual(new Set(limits.map(({ kind }) => kind)), new Set(Object.keys(painters)));
    for (const { kind, contrast, size_px, size_mm } of limits) {
      assert.equal(size_mm, size_px / 4);
      const caught = Array.from({ length: 20 }, (_, seed) => {
        const frame = piece(300 + seed);
        const place = { x: between(random, 64, 192), y: between(random, 48, 144) };
        painters[kind](frame, { ...place, contrast, seed, angleDeg: 180 * random() }, size_px);
        return inspector.inspect(frame).verdict;
      }).filter((verdict) => verdict === 'reject');
      assert.ok(caught.length >= 16, `${kind} of ${size_px} at ${contrast}: ${caught.length}`);
    }
  });
}

test('a long crack is caught where a short piece of it is lost in the grain', async () => {
  const piece = (seed) => surface(seed, { material: 'granite' });
  const { model } = await train(frameSet(30, piece));
  const caught = (layers, lengthPx, changes) => {
    const inspector = new Inspector({ ...model, layers, ...changes });
    return [0, 20, 45, 70, 90, 110, 135, 160].filter((angleDeg) => {
      const frame = piece(200 + angleDeg);
      paintCrack(frame, { x: 128, y: 96, angleDeg, lengthPx, widthPx: 3, contrast: -0.55, seed: angleDeg });
      return inspector.inspect(frame).verdict === 'reject';
    }).length;
  };
  const counts = [caught(model.layers, 180), caught(model.layers, 20)];
  assert.ok(counts[0] >= 7 && counts[1] <= 2, counts.join());

  const layers = model.layers.filter(({ grid }) => model.channels[grid]?.operator.kind === 'paths');
  const byPaths = new Inspector({ ...model, layers, softMaxOffset: undefined });
  const threshold = Math.max(
    ...Array.from({ length: 30 }, (_, seed) => byPaths.inspect(piece(300 + seed)).score),
  );
  const alone = [180, 20].map((lengthPx) =>
    caught(layers, lengthPx, { softMaxOffset: undefined, threshold, lowThreshold: threshold }),
  );
  assert.ok(alone[0] >= 6 && alone[1] <= 1, `the paths alone catch ${alone.join(' and ')}`);
});

test('neither the order of the frames nor copies of them change the recipe', async () => {
  const { model } = await train(frameSet(12, surface));
  const looped = await train(frameSet(30, (index) => surface((5 * index + 7) % 12)));
  assert.deepEqual(looped.model, model);
  assert.equal(looped.report.copies, 18);
  await assert.rejects(train(frameSet(30, (index) => surface(index % 4))), /found 4, not counting copies/);
});
