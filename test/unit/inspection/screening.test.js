import assert from 'node:assert/strict';
import { test } from 'node:test';
import { findCameraFaults } from '#dist/imaging/camera-faults.js';
import { atDepth } from '#dist/imaging/depth.js';
import { Inspector } from '#dist/inspection/inspector.js';
import { normal, seededRandom } from '#dist/simulator/random.js';
import { paintCrack, paintSpot } from '#dist/simulator/surfaces.js';
import { frameSet, greyFrame, mapPixels, surface } from '../../support/frames.js';
import { asRgb, deepened } from '../../support/image-files.js';
import { train } from '../../support/training.js';

const SIZE = { width: 128, height: 96 };
const granite = (seed, options) => surface(seed, { material: 'granite', ...SIZE, ...options });
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const trainOn = (frames, options) =>
  train(
    frameSet(frames.length, (index) => frames[index]),
    options,
  );
const reasonBy = (model, frame) => new Inspector(model).inspect(frame).reason;
const withRows = (frame, from, to, fill) =>
  mapPixels(frame, (level, _x, y) => (y >= from && y < to ? fill : level));
const tinted = (frame, gains) => {
  const rgb = asRgb(frame);
  return { ...rgb, pixels: rgb.pixels.map((level, at) => level * gains[at % 3]) };
};
const good = many(20, granite);
const clean = await trainOn(good);

test('masks, blank frames, strays and defective frames are named, and the recipe is that of the folder without them', async () => {
  const random = seededRandom(1);
  const spotted = (seed) => {
    const frame = granite(seed);
    paintSpot(frame, { x: 60, y: 50, radiusPx: 16, contrast: -0.95 });
    return frame;
  };
  const intruders = [
    ...many(20, (index) => ['blank', greyFrame(128, 96, (x, y) => (x < index && y < 40 ? 255 : 0))]),
    ['blank', greyFrame(128, 96, () => 255)],
    ['blank', greyFrame(128, 96, () => 6 + 3 * normal(random))],
    ['wrong_size', granite(30, { width: 64, height: 64 })],
    ['corrupt_frame', withRows(granite(31), 90, 96, 128)],
    ['dark', granite(32, { exposure: 0.3 })],
    ...[33, 34].map((seed) => ['defect', spotted(seed)]),
  ];
  const { model, report } = await trainOn([...intruders.map(([, frame]) => frame), ...good]);
  assert.deepEqual(
    report.suspects.map(({ reason }) => reason),
    intruders.map(([reason]) => reason),
  );
  assert.deepEqual(model, clean.model);
  assert.equal(
    reasonBy(
      model,
      greyFrame(128, 96, () => 0),
    ),
    'dark',
  );
  assert.equal(reasonBy(model, granite(40, { width: 100 })), 'wrong_size');
});

test('pictures of one piece count once, with other noise, a little more light, or a few pixels aside', async () => {
  const random = seededRandom(2);
  const again = (frame, shift) =>
    mapPixels(
      frame,
      (level, x, y) => 1.03 * (frame.pixels[y * 128 + x + shift] ?? level) + 2 * normal(random),
    );
  const { report } = await trainOn(good.flatMap((frame) => [frame, again(frame, 0), again(frame, 1)]));
  assert.deepEqual([report.scored.length + report.suspects.length, report.copies], [20, 40]);
  await assert.rejects(trainOn(many(30, () => again(good[0], 0))), /found 1, not counting copies/);
});

test('parts that share a print are no copies of each other', async () => {
  const printed = (frame) =>
    mapPixels(frame, (level, x, y) => 0.4 * level + 70 + 50 * Math.sin(x / 5) * Math.sin(y / 7));
  assert.equal((await trainOn(good.map(printed))).report.copies, 0);
});

test('rows that are filled in with one value are a corrupt frame, whichever it is and wherever they are', () => {
  for (const fill of [0, 16, 128, 255]) {
    for (const [from, to] of [
      [95, 96],
      [72, 96],
      [20, 96],
      [0, 8],
      [40, 48],
    ])
      assert.equal(
        reasonBy(clean.model, withRows(granite(50), from, to, fill)),
        'corrupt_frame',
        `${fill} from ${from}`,
      );
  }
});

test('a plain background that good frames have too is sound, but no other value, and not much more of it', async () => {
  const framed = (seed) => withRows(granite(seed, { height: 128 }), 112, 128, 0);
  const { model } = await trainOn(many(20, framed));
  assert.equal(reasonBy(model, framed(50)), 'ok');
  assert.equal(reasonBy(model, withRows(framed(50), 100, 128, 0)), 'corrupt_frame');
  assert.equal(reasonBy(model, withRows(framed(50), 112, 128, 128)), 'corrupt_frame');
});

test('a recipe of mixed sizes takes neither a size far from them nor a coloured frame', async () => {
  const { model } = await trainOn(many(20, (seed) => granite(seed, { width: 120 + seed })));
  assert.equal(reasonBy(model, granite(50, { width: 150 })), 'ok');
  assert.equal(reasonBy(model, granite(50, { width: 300 })), 'wrong_size');
  assert.equal(reasonBy(model, tinted(granite(50), [1.1, 1, 0.7])), 'wrong_material');
});

test('a colour recipe needs colour, and takes red and blue that are swapped for another material', async () => {
  const colours = [1, 0.7, 0.2];
  const { model, report } = await trainOn([...good.map((frame) => tinted(frame, colours)), granite(30)]);
  assert.deepEqual(report.suspects, [{ name: 'frame20', reason: 'no_colour' }]);
  assert.equal(reasonBy(model, tinted(granite(50), colours)), 'ok');
  for (const grey of [granite(50), asRgb(granite(50))]) assert.equal(reasonBy(model, grey), 'no_colour');
  // Where the grain is in the red, the swap also takes much of it away.
  const redGrain = (frame, order) => {
    const rgb = asRgb(frame);
    return { ...rgb, pixels: rgb.pixels.map((level, at) => [level, 100, 40][order[at % 3]]) };
  };
  const red = await trainOn(good.map((frame) => redGrain(frame, [0, 1, 2])));
  assert.equal(reasonBy(red.model, redGrain(granite(50), [2, 1, 0])), 'wrong_material');
});

test('a part of the area in which no window fits is refused, and passes nothing in a stored recipe', async () => {
  const wide = { x: 0, y: 0, width: 64, height: 96 };
  const strip = { x: 112, y: 0, width: 8, height: 96 };
  await assert.rejects(trainOn(good, { area: [wide, strip] }), /too narrow to inspect at 112,0 \(8x96\)/);
  const { model } = await trainOn(good, { area: [wide, { ...strip, x: 96, width: 24 }] });
  const cracked = granite(50);
  paintCrack(cracked, { x: 108, y: 48, angleDeg: 90, lengthPx: 60, widthPx: 5, contrast: -0.9 });
  assert.equal(reasonBy(model, cracked), 'defect');
  const drawn = Buffer.from(model.area.drawn, 'base64').map((inside, block) =>
    block % 16 < 14 && block % 16 > 8 ? 0 : inside,
  );
  assert.equal(
    reasonBy({ ...model, area: { drawn: drawn.toString('base64') } }, granite(50)),
    'too_little_material',
  );
});

test('a distance that is not a number is an error, and does not vanish from the map', () => {
  const model = structuredClone(clean.model);
  const [[density]] = model.channels.find(({ projection }) => projection).projection.classes;
  // In single precision, these overflow to infinities of both signs.
  density.mean.fill(1e30);
  density.whitening = density.whitening.map((_, index) => (index % 2 ? 1e30 : -1e30));
  assert.equal(reasonBy(model, granite(50)), 'score_not_finite');
});

test('a recipe that was taught on ten high bits reads ten low ones, and still knows a dark picture', async () => {
  const random = seededRandom(3);
  const tenBits = (frame, gain = 1) => ({
    ...frame,
    pixels: deepened(frame, 10).pixels.map((value) => gain * (value + 3 * random())),
  });
  const high = (frame) => ({ ...frame, pixels: frame.pixels.map((value) => Math.min(value, 1023) << 6) });
  const { model } = await trainOn(good.map((frame) => high(tenBits(frame))));
  const reasonOf = (frame) => reasonBy(model, atDepth({ frame, depthIsOpen: true }, model));
  assert.deepEqual(
    [high(tenBits(granite(50))), tenBits(granite(50)), high(tenBits(granite(50), 1 / 64))].map(reasonOf),
    ['ok', 'ok', 'dark'],
  );
});

test('a wrong stride and mains flicker are named, by training too, and no sound material is', async () => {
  const large = (material) => many(12, (seed) => surface(seed, { material }));
  const found = (frames) =>
    findCameraFaults(frames)
      .map((fault) => fault.found)
      .join();
  const sheared = (frame) => ({ ...frame, width: 240, pixels: frame.pixels.subarray(0, 240 * frame.height) });
  const flickering = (frame, seed) =>
    mapPixels(frame, (level, _x, y) => level * (1 + 0.15 * Math.sin(seed + (2 * Math.PI * y) / 48)));
  for (const material of ['weave', 'wood', 'granite']) {
    assert.equal(found(large(material)), '');
    assert.match(found(large(material).map(flickering)), /every 4[789] rows, as from mains flicker/);
  }
  const { report } = await trainOn(large('granite').map(sheared));
  assert.match(report.cameraFaults.join(), /wrong stride: its rows seem to be 256 pixels long, not 240/);
});
