import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Inspector } from '#dist/inspection/inspector.js';
import { paintCrack } from '#dist/simulator/surfaces.js';
import { frameSet, surface } from '../../support/frames.js';
import { assertFinds, assertPasses, inspectorOf } from '../../support/inspection.js';
import { train } from '../../support/training.js';

const granite = (seed) => surface(seed, { material: 'granite' });
const crack = (angleDeg) => ({ x: 128, y: 96, angleDeg, lengthPx: 110, widthPx: 3, contrast: -0.9 });

for (const density of ['gaussian', 'parzen']) {
  test(`${density} densities pass granite and find its cracks`, async () => {
    const inspector = await inspectorOf(granite, { method: 'anisotropy', methodOptions: { density } });
    assertPasses(inspector, granite);
    for (const angleDeg of [0, 45, 70, 135])
      assertFinds(inspector, granite(200), paintCrack, crack(angleDeg));
  });
}

for (const method of ['anisotropy', 'combined']) {
  test(`one ${method} recipe holds two classes, and refuses a third`, async () => {
    const classes = ['weave', 'granite'].flatMap((material) => Array(30).fill(material));
    const { model } = await train(
      { ...frameSet(60, (seed) => surface(seed, { material: classes[seed] })), classes },
      { method },
    );
    const inspector = new Inspector(model);
    for (const make of [surface, granite]) {
      assertPasses(inspector, make);
      assertFinds(inspector, make(200), paintCrack, crack(45));
    }
    assert.notEqual(inspector.inspect(surface(1, { material: 'wood' })).verdict, 'pass');
  });
}

test("with the paper's thresholds, the lower one extends a defect but starts none", async () => {
  const find = async (high, low) => {
    const frame = granite(200);
    paintCrack(frame, { ...crack(20), contrast: -0.6 });
    const options = { method: 'anisotropy', methodOptions: { sigmas: `${high},${low}` } };
    const { model } = await train(frameSet(40, granite), options);
    // An outline would be the same for both.
    return new Inspector({ ...model, rules: { ...model.rules, outlineBudgetPx: 0 } }).inspect(frame);
  };
  const { score } = await find(1000, 1000);
  const [narrow, wide, none] = [
    await find(0.95 * score, 0.95 * score),
    await find(0.95 * score, 3),
    await find(1.05 * score, 3),
  ];
  assert.ok(wide.defects[0].width > 2 * narrow.defects[0].width);
  assert.equal(none.verdict, 'pass');
});
