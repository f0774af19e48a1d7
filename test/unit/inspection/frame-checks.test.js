import assert from 'node:assert/strict';
import { test } from 'node:test';
import sharp from 'sharp';
import { normal, seededRandom } from '#dist/simulator/random.js';
import { MATERIALS } from '#dist/simulator/surfaces.js';
import { mapPixels, surface } from '../../support/frames.js';
import { assertPasses, inspectorOf } from '../../support/inspection.js';

/** The lens blurs; the sensor then adds its noise as ever. */
async function defocus(frame, sigmaPx) {
  const pixels = await sharp(frame.pixels, { raw: frame })
    .blur(sigmaPx)
    .toColourspace('b-w')
    .raw()
    .toBuffer();
  const random = seededRandom(1);
  return mapPixels({ ...frame, pixels }, (level) => level + 2 * normal(random));
}

for (const method of ['combined', 'eigenfilter', 'anisotropy']) {
  for (const material of MATERIALS) {
    test(`${method}, ${material}: what fills the frame never passes, and is named`, async () => {
      const piece = (seed, options) => surface(seed, { material, ...options });
      const inspector = await inspectorOf(piece, { method });
      const outcome = (frame) => {
        const { verdict, reason } = inspector.inspect(frame);
        return `${verdict} ${reason}`;
      };
      for (const exposure of [0, 0.1, 0.4]) assert.equal(outcome(piece(200, { exposure })), 'error dark');
      for (const exposure of [2.2, 10]) assert.equal(outcome(piece(200, { exposure })), 'error blinded');
      for (const sigmaPx of [2, 5])
        assert.equal(outcome(await defocus(piece(200), sigmaPx)), 'error blurred', `${sigmaPx}`);
      for (const other of MATERIALS.filter((name) => name !== material)) {
        assert.equal(outcome(piece(200, { material: other })), 'reject wrong_material', other);
      }
    });
  }
}

for (const material of MATERIALS) {
  test(`${material}: ordinary drift of the light passes`, async () => {
    const inspector = await inspectorOf((seed) => surface(seed, { material }));
    for (const exposure of [0.8, 1.2])
      assertPasses(inspector, (seed) => surface(seed, { material, exposure }));
    assertPasses(inspector, (seed) =>
      mapPixels(surface(seed, { material }), (level, x) => level * (0.92 + (0.16 * x) / 256)),
    );
  });
}
