import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MATERIALS, paintCrack, paintSpot, paintStain, renderSurface } from '#dist/simulator/surfaces.js';

const size = { width: 201, height: 151 };
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

for (const material of MATERIALS) {
  test(`${material} follows its seed, exposure and vignetting`, () => {
    const pixels = (options) => renderSurface({ material, ...size, seed: 1, ...options }).pixels;
    const share = (options, count) =>
      mean(pixels(options).subarray(0, count)) / mean(pixels().subarray(0, count));
    assert.deepEqual(pixels(), pixels());
    assert.notDeepEqual(pixels({ seed: 2 }), pixels());
    assert.ok(Math.abs(share({ exposure: 0.5 }) - 0.5) < 0.01);
    assert.ok(Math.abs(share({ vignetting: 0.4 }, 3) - 0.6) < 0.03);
  });
}

for (const paint of [paintCrack, paintSpot, paintStain]) {
  test(`${paint.name} changes pixels only inside its box, also at the edge`, () => {
    for (const x of [100, 3]) {
      const frame = { ...size, channels: 1, pixels: new Uint8Array(size.width * size.height).fill(128) };
      const box = paint(frame, { x, y: 70, angleDeg: 30, lengthPx: 80, widthPx: 3, radiusPx: 20 });
      const changed = [...frame.pixels.keys()].filter((at) => frame.pixels[at] !== 128);
      const isInside = (value, start, length) => value >= start && value < start + length;
      assert.ok(changed.length > 50);
      assert.ok(changed.every((at) => isInside(at % size.width, box.x, box.width)));
      assert.ok(changed.every((at) => isInside(Math.floor(at / size.width), box.y, box.height)));
    }
  });
}
