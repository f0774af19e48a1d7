import assert from 'node:assert/strict';
import { test } from 'node:test';
import { normal, seededRandom } from '#dist/simulator/random.js';
import { paintSpot } from '#dist/simulator/surfaces.js';
import { filmWeb } from '#dist/simulator/web.js';
import { Encoder } from '#dist/web/travel/encoder.js';
import { Odometer } from '#dist/web/travel/odometer.js';
import { OverlapWatch } from '#dist/web/travel/overlap-watch.js';
import { greyFrame, surface } from '../../support/frames.js';
import { makeWeb, shoot, steady, turned, unsteady } from '../../support/web.js';

const VIEW = { width: 320, height: 240 };

for (const material of ['weave', 'paper', 'wood', 'granite']) {
  test(`${material}: the pictures give the travel through stops and reversals, with dirt on the lens`, () => {
    const web = makeWeb(material, 36_500, 3, VIEW);
    for (const [stepPx, endPx] of [
      [170, 36_000],
      [12, 2800],
    ]) {
      const odometer = new Odometer(true);
      [...unsteady(endPx, stepPx)].forEach((px, seed) => {
        const frame = shoot(web, px, seed, VIEW);
        paintSpot(frame, { x: 100, y: 100, radiusPx: 8 });
        const { run, alongPx } = odometer.read(frame);
        assert.equal(run, 1, `lost at ${px}`);
        assert.ok(Math.abs(alongPx - px) < 1 + 0.001 * px, `${alongPx} at ${px}`);
      });
    }
  });
}

test('a mesh and a blank surface give no travel, moving or not, and frames that share nothing say so', () => {
  const random = seededRandom(1);
  const mesh = greyFrame(
    340,
    2000,
    (x, y) => 128 + 40 * Math.sin((Math.PI * x) / 5) + 40 * Math.sin((Math.PI * y) / 5) * Math.cos(x / 9),
  );
  const granite = makeWeb('granite', 2000, 1, VIEW);
  const cases = [
    ['ambiguous', (index) => filmWeb(mesh, { ...VIEW, positionPx: 33 * index, leftPx: 0, seed: index })],
    ['ambiguous', (index) => filmWeb(mesh, { ...VIEW, positionPx: 30 * index, leftPx: 0, seed: index })],
    ['ambiguous', () => greyFrame(320, 240, (x) => 150 - x / 10 + 2 * normal(random))],
    ['no_overlap', (index) => shoot(granite, 260 * index, index, VIEW)],
  ];
  for (const [why, film] of cases) {
    const odometer = new Odometer(true);
    odometer.read(film(0));
    for (const index of [1, 2, 3, 4]) {
      const { run, broke } = odometer.read(film(index));
      assert.deepEqual([run, broke], [index + 1, why], String(film));
    }
  }
});

test('continuous mode learns that its frames overlap, in any direction, and then tells when they do not', () => {
  const web = makeWeb('granite', 3000);
  const positions = [...steady(800, 100), 1200, 1300, 1400];
  for (const direction of ['down', 'up', 'left', 'right']) {
    const watch = new OverlapWatch();
    assert.deepEqual(
      positions.filter((px) => watch.hasGap(turned(shoot(web, px, px), direction))),
      [1200],
    );
  }
  const watch = new OverlapWatch();
  assert.deepEqual(
    [...steady(80, 1)].filter((seed) => watch.hasGap(surface(seed))),
    [],
    'separate parts',
  );
});

/** The distance after these counts, which come every 50 ms at 0.5 mm each. */
function distanceMm(counts) {
  const encoder = new Encoder(0.5);
  counts.forEach((count, index) => encoder.add(count, 50 * index, 0));
  return encoder.mmAt(50 * (counts.length - 1));
}

test('an encoder may wrap at any width, count backwards, and be reset or set', () => {
  const cases = {
    '16 bits': [65_200, 65_300, 65_400, 65_500, 64, 164],
    '16 bits with a sign': [32_400, 32_500, 32_600, 32_700, -32_736, -32_636],
    '32 bits': [-400, -300, -200, -100, 0, 100].map((count) => count >>> 0),
    '32 bits with a sign': [-400, -300, -200, -100, 0, 100].map((count) => (count + 2 ** 31) | 0),
    'past 16 bits': [65_200, 65_300, 65_400, 65_500, 65_600, 65_700],
    decimal: [9600, 9700, 9800, 9900, 0, 100],
    reset: [5000, 5100, 5200, 5300, 40, 140],
    'reset from the upper half': [50_000, 50_100, 50_200, 50_300, 40, 140],
    set: [5000, 5100, 5200, 5300, 900_000, 900_100],
    'through zero': [-200, -100, 0, 100, 200, 300],
  };
  for (const [name, counts] of Object.entries(cases)) assert.equal(distanceMm(counts), 250, name);
  assert.equal(distanceMm([200, 100, 0, 65_436, 65_336]), -200);
  assert.equal(distanceMm([700, 700, 700, 700, 0, 0]), 0, 'reset at rest');
});

test("an encoder's distance is read between its counts, and not long after the last", () => {
  const encoder = new Encoder(-1);
  for (const index of [0, 1, 2]) encoder.add(-100 * index, 100 * index, 7);
  assert.deepEqual(
    [150, 250, 1000, 4000].map((atMs) => encoder.mmAt(atMs)),
    [157, 257, 307, undefined],
  );
});
