import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Inspector } from '#dist/inspection/inspector.js';
import { normal, seededRandom } from '#dist/simulator/random.js';
import { paintSpot } from '#dist/simulator/surfaces.js';
import { frameSet, greyFrame, mapPixels, surface } from '../../support/frames.js';
import { assertFinds, assertPasses } from '../../support/inspection.js';
import { train } from '../../support/training.js';

const learn = (make, options) =>
  train(frameSet(30, make), { method: 'eigenfilter', falseRejectRate: 0.001, ...options });

test('the filters are orthonormal and leave the responses to good material uncorrelated', async () => {
  const { model } = await learn(surface);
  const { symmetric, antisymmetric } = model.channels[0].operator;
  const mirror = (taps, centre, sign) => [...taps, centre, ...taps.toReversed().map((tap) => sign * tap)];
  const filters = [
    ...[0, 5, 10, 15, 20].map((at) => mirror(symmetric.slice(at, at + 4), symmetric[at + 4], 1)),
    ...[0, 4, 8, 12].map((at) => mirror(antisymmetric.slice(at, at + 4), 0, -1)),
  ];
  const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);
  const { width, pixels } = surface(99);
  const level = pixels.reduce((sum, value) => sum + value) / pixels.length;
  const patches = Array.from({ length: 40_000 }, (_, at) =>
    filters.map((_, tap) => pixels[at + Math.floor(tap / 3) * width + (tap % 3)] - level),
  );
  const responses = filters.map((filter) => patches.map((patch) => dot(filter, patch)));
  for (let i = 0; i < 9; i++) {
    for (let j = 0; j <= i; j++) {
      assert.ok(Math.abs(dot(filters[i], filters[j]) - (i === j ? 1 : 0)) < 1e-9);
      const correlation =
        dot(responses[i], responses[j]) /
        Math.sqrt(dot(responses[i], responses[i]) * dot(responses[j], responses[j]));
      assert.ok(i === j || Math.abs(correlation) < 0.15, `filters ${i} and ${j}: ${correlation}`);
    }
  }
});

test("on white noise, about the paper's tail of the windows is over its threshold", async () => {
  const whiteNoise = (seed) => {
    const random = seededRandom(seed);
    return greyFrame(320, 320, () => 128 + 20 * normal(random));
  };
  const { model } = await learn(whiteNoise, { methodOptions: { windowTail: 0.05 } });
  const inspector = new Inspector(model);
  const distances = Array.from({ length: 20 }, (_, i) => [
    ...inspector.inspect(whiteNoise(100 + i)).map.values,
  ]).flat();
  const share = distances.filter((distance) => distance > model.threshold).length / distances.length;
  assert.ok(share > 0.04 && share < 0.065, `${share}`);
});

test('40% vignetting passes, and a defect in its darkest corner is found', async () => {
  const vignetted = (seed) => surface(seed, { width: 640, height: 480, vignetting: 0.4 });
  const { model } = await learn(vignetted);
  const { shading } = model.correction;
  assert.ok(Math.abs(shading[0] / shading[(shading.length - 1) / 2] - 0.6) < 0.02);
  const inspector = new Inspector(model);
  assertPasses(inspector, vignetted);
  assertFinds(inspector, vignetted(200), paintSpot, { x: 628, y: 470, radiusPx: 5 });
});

const DEAD = [
  [40, 50, 0],
  [41, 50, 0],
  [200, 20, 255],
  [0, 191, 255],
  [255, 100, 0],
];

function withDeadPixels(frame) {
  for (const [x, y, level] of DEAD) frame.pixels[y * frame.width + x] = level;
  return frame;
}

test('dead pixels are found in the good frames, and neither raise the threshold nor become defects', async () => {
  const damaged = (seed) => withDeadPixels(surface(seed));
  const [{ model }, sound] = [await learn(damaged), await learn(surface)];
  assert.deepEqual(
    model.correction.sensor.deadPixels,
    DEAD.map(([x, y]) => y * 256 + x).sort((a, b) => a - b),
  );
  assert.ok(model.threshold < 1.2 * sound.model.threshold);
  assertPasses(new Inspector(model), damaged);
});

test('dark and flat frames take out a fixed pattern, dust and dead pixels', async () => {
  const dust = (x, y) => (Math.hypot(x - 90, y - 90) < 8 ? 0.6 : 1);
  const sensor = (frame) =>
    withDeadPixels(
      mapPixels(frame, (level, x, y) => level * dust(x, y) * (x % 7 ? 0.9 : 0.75) + 6 + 2 * (y % 5)),
    );
  const even = (level) => frameSet(2, () => sensor(greyFrame(256, 192, () => level)));
  const seen = (seed) => sensor(surface(seed));
  const [{ model }, ideal, uncorrected] = [
    await learn(seen, { dark: even(0), flat: even(180) }),
    await learn(surface),
    await learn(seen),
  ];
  assert.ok(Math.abs(model.threshold / ideal.model.threshold - 1) < 0.2);
  assert.ok(uncorrected.model.threshold > 1.5 * ideal.model.threshold);
  const inspector = new Inspector(model);
  assertPasses(inspector, seen);
  assertFinds(inspector, seen(200), paintSpot, { x: 150, y: 60, radiusPx: 5 });
  await assert.rejects(learn(seen, { dark: even(180) }), /dark frames are not dark/);
  await assert.rejects(learn(seen, { flat: even(0) }), /flat frames are too dark/);
});

test('a frame of another size is an error', async () => {
  const inspector = new Inspector((await learn(surface)).model);
  const { verdict, reason, score } = inspector.inspect(surface(1, { width: 255 }));
  assert.deepEqual({ verdict, reason, score }, { verdict: 'error', reason: 'wrong_size', score: null });
});

for (const features of ['laws', 'cooccurrence', 'moments']) {
  test(`the feature set ${features} passes good material and finds a spot`, async () => {
    const inspector = new Inspector((await learn(surface, { methodOptions: { features } })).model);
    assertPasses(inspector, surface);
    assertFinds(inspector, surface(200), paintSpot, { x: 60, y: 120, radiusPx: 7 });
  });
}
