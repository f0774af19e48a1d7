import assert from 'node:assert/strict';
import { test } from 'node:test';
import { normal, seededRandom } from '#dist/simulator/random.js';
import { MATERIALS } from '#dist/simulator/surfaces.js';
import { Standstill, standstillFor } from '#dist/station/standstill.js';
import { greyFrame, surface } from '../../support/frames.js';

const STREAK = { x: 120, y: 0, width: 16, height: 192 };
const REJECT = { verdict: 'reject', defects: [STREAK] };
const random = seededRandom(1);

/** Films a long web with a streak, `shiftPx` further on. Only the columns that `moves` names are the web's. */
function camera(material, { noise = 2, moves = () => true } = {}) {
  const { pixels } = surface(1, { material, height: 600 });
  return (shiftPx) =>
    greyFrame(256, 192, (x, y) => {
      const level = x >= 126 && x < 130 ? 10 : pixels[(y + (moves(x) ? shiftPx : 0)) * 256 + x];
      return level + noise * normal(random);
    });
}

/** Gives a letter for each frame, a second apart: `r` if it is reported, `-` if it is a repeat. */
function watch(film, shifts, outcomes = {}) {
  const standstill = new Standstill(2000);
  const part = (shiftPx, index) => ({
    content: { frame: film(shiftPx) },
    capturedMs: 1000 * index,
    recipe: { hash: 'a' },
  });
  return shifts
    .map((shiftPx, index) =>
      standstill.isRepeat(part(shiftPx, index), outcomes[index] ?? REJECT) ? '-' : 'r',
    )
    .join('');
}

for (const material of MATERIALS) {
  test(`${material}: a defect that stands still is reported for a while, and again as soon as the line moves`, () => {
    assert.equal(watch(camera(material), [0, 0, 0, 0, 7, 7, 7]), 'rr--rr-');
  });

  test(`${material}: a streak along a moving web is always reported, at any speed`, () => {
    const film = camera(material);
    for (const speedPx of [1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 24, 48]) {
      assert.equal(
        watch(
          film,
          [0, 1, 2, 3].map((step) => step * speedPx),
        ),
        'rrrr',
        `${speedPx} px`,
      );
    }
  });
}

test('a narrow web before a still background counts as moving', () => {
  const moves = (x) => x >= STREAK.x && x < STREAK.x + STREAK.width;
  assert.equal(watch(camera('granite', { moves }), [0, 20, 40, 60]), 'rrrr');
});

test('material without texture could be moving', () => {
  assert.equal(
    watch(() => greyFrame(256, 192, () => 100 + 2 * normal(random)), [0, 0, 0, 0]),
    'rrrr',
  );
});

test('a frozen camera, other errors and passes are never repeats, nor is a file played in a loop', () => {
  const outcomes = { 3: { fault: 'frozen' }, 5: { verdict: 'error' }, 6: { verdict: 'pass' } };
  assert.equal(watch(camera('weave'), Array(8).fill(0), outcomes), 'rr-r-rrr');
  assert.equal(watch(camera('weave', { noise: 0 }), [0, 0, 0, 0]), 'rrrr');
});

test('only a free-running camera in continuous mode is watched', () => {
  const config = { mode: 'continuous', standstill_ms: 1, source: { type: 'v4l2' } };
  assert.ok(standstillFor(config));
  for (const change of [
    { mode: 'triggered' },
    { standstill_ms: 0 },
    { source: { type: 'v4l2', hardware_trigger: true } },
  ]) {
    assert.equal(standstillFor({ ...config, ...change }), undefined);
  }
});
