import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Inspector } from '#dist/inspection/inspector.js';
import { paintSpot } from '#dist/simulator/surfaces.js';
import { EarlyWarnings } from '#dist/station/early-warnings.js';
import { frameSet, mapPixels, surface } from '../../support/frames.js';
import { train } from '../../support/training.js';

const granite = (seed, options) => surface(seed, { material: 'granite', ...options });
const { model } = await train(frameSet(60, granite), { falseRejectRate: 0.001 });
const inspector = new Inspector(model);

function watch(make, { deadlineFraction = 0.1, change = (inspection) => inspection } = {}) {
  const [warnings, verdicts] = [new Set(), new Set()];
  const early = new EarlyWarnings((warning) => warnings.add(warning));
  for (let seed = 100; seed < 130; seed++) {
    const inspection = change(inspector.inspect(make(seed)));
    verdicts.add(inspection.verdict);
    early.observe(model, inspection, deadlineFraction);
  }
  return [[...verdicts].join(), ...warnings];
}

test('a healthy line has no warning', () => assert.deepEqual(watch(granite), ['pass']));

test('a fading lamp is warned of while parts still pass', () => {
  assert.deepEqual(
    watch((seed) => granite(seed, { exposure: 0.8 })),
    ['pass', 'brightness_drift'],
  );
});

test('so is a lens that goes soft', () => {
  const soft = (seed) => {
    const frame = granite(seed);
    const at = (x, y) => frame.pixels[Math.min(Math.abs(y), 191) * 256 + Math.min(Math.abs(x), 255)];
    return mapPixels(
      frame,
      (level, x, y) => 0.6 * level + 0.1 * (at(x - 1, y) + at(x + 1, y) + at(x, y - 1) + at(x, y + 1)),
    );
  };
  assert.deepEqual(watch(soft), ['pass', 'sharpness_drift']);
});

test('so are scores that creep towards the threshold, and a tight deadline', () => {
  const change = (inspection) => ({ ...inspection, score: 0.95 * model.threshold });
  assert.deepEqual(watch(granite, { change }), ['pass', 'score_drift']);
  assert.deepEqual(watch(granite, { deadlineFraction: 0.7 }), ['pass', 'deadline_margin']);
});

test('a run of rejects is warned of, and single ones are not', () => {
  const spottedIf = (spoiled) => (seed) => {
    const frame = granite(seed);
    if (spoiled(seed)) paintSpot(frame, { x: 90, y: 90, radiusPx: 12 });
    return frame;
  };
  assert.deepEqual(watch(spottedIf((seed) => seed % 2)), ['pass,reject']);
  assert.deepEqual(watch(spottedIf((seed) => seed > 120)), ['pass,reject', 'reject_run']);
});
