// What the default method learns about each surface.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { crop } from '#dist/imaging/frame.js';
import { learnFusion, scoreOf } from '#dist/inspection/detectors/combined/weights.js';
import { Inspector } from '#dist/inspection/inspector.js';
import { countStopped, judgeDefects } from '#dist/inspection/training/known-defects.js';
import { learnDefects } from '#dist/inspection/training/revise.js';
import { TrainingSet } from '#dist/inspection/training/training-set.js';
import { createRecipe } from '#dist/recipes/recipe.js';
import { shiftTexture } from '#dist/simulator/defects.js';
import { between, normal, seededRandom } from '#dist/simulator/random.js';
import { paintSpot } from '#dist/simulator/surfaces.js';
import { frameSet, mapPixels, overlaps, surface } from '../../support/frames.js';
import { assertFinds, assertPasses } from '../../support/inspection.js';
import { mesh } from '../../support/mesh.js';
import { train } from '../../support/training.js';

const channelOf = ({ channels }, kind) => channels.find(({ operator }) => operator.kind === kind);
const granite = (seed) => surface(seed, { material: 'granite', width: 160, height: 128 });

test('a mesh at any angle is compared with itself: good pieces stay in and pass, and flaws are found', async () => {
  const { model, report } = await train(frameSet(30, mesh));
  assert.deepEqual(report.suspects, []);
  const inspector = new Inspector(model);
  assertPasses(inspector, mesh);
  const box = { x: 100, y: 70, width: 40, height: 40 };
  const near = (x, y) => Math.hypot(x - 120, y - 90) < 16;
  for (let seed = 400; seed < 410; seed++) {
    assertFinds(inspector, mesh(seed, { flaw: (distance, x, y) => (near(x, y) ? 99 : distance) }), () => box);
    assertFinds(
      inspector,
      mesh(seed),
      (frame) => (shiftTexture(frame, { x: 120, y: 90, radiusPx: 20 }, 7, -7), box),
    );
  }
});

test('stone gets no self-reference, and the same cloth through a finer camera gets a coarser network', async () => {
  const piece = (seed) => surface(seed, { width: 208, height: 208 });
  const enlarged = (seed) => {
    const { pixels, width } = piece(seed);
    const at = (x, y) => pixels[Math.min(y >> 1, 207) * width + Math.min(x >> 1, 207)];
    const blank = { width: 416, height: 416, channels: 1, pixels: new Uint8Array(416 * 416) };
    return mapPixels(blank, (_, x, y) => (at(x, y) + at(x + 1, y) + at(x, y + 1) + at(x + 1, y + 1)) / 4);
  };
  const learn = async (make) => (await train(frameSet(10, make), { methodOptions: { steps: 10 } })).model;
  assert.equal(channelOf(await learn(granite), 'repeats'), undefined);
  assert.deepEqual(
    [channelOf(await learn(piece), 'network').level, channelOf(await learn(enlarged), 'network').level],
    [1, 2],
  );
});

/** Fine ripples, as dark and as bright as the stone's own crystals. */
function rippled(seed) {
  const random = seededRandom(seed);
  const box = {
    x: Math.floor(between(random, 20, 110)),
    y: Math.floor(between(random, 20, 80)),
    width: 28,
    height: 28,
  };
  const isIn = (x, y) => overlaps(box, { x, y, width: 1, height: 1 });
  const frame = mapPixels(granite(seed), (level, x, y) =>
    isIn(x, y) ? level * (1 + 0.16 * Math.sin(0.6 * (x + y))) : level,
  );
  return { frame, box };
}

test('boxed defects of a kind that passed are learnt, in training and by a finished recipe', async () => {
  const shown = Array.from({ length: 8 }, (_, index) => rippled(500 + index));
  const defects = {
    ...frameSet(8, (index) => shown[index].frame),
    labels: shown.map(({ box }) => [{ box, class: 'ripple' }]),
  };
  const options = { methodOptions: { steps: 400 } };
  const { model: plain } = await train(frameSet(40, granite), options);
  const { model: taught, report } = await train(frameSet(40, granite), { ...options, defects });
  const { model: revised } = await learnDefects(createRecipe('stone', plain).model, defects);
  const caught = [plain, taught, revised].map((model) => {
    const inspector = new Inspector(model);
    assertPasses(inspector, granite);
    return Array.from({ length: 30 }, (_, index) => rippled(600 + index)).filter(({ frame, box }) =>
      inspector.inspect(frame).defects.some((found) => overlaps(found, box)),
    ).length;
  });
  assert.ok(caught[0] <= 10 && caught[1] >= 27 && caught[2] >= 20, caught.join());
  assert.deepEqual(report.knownDefects, {
    given: 8,
    caught: 8,
    classes: [{ name: 'ripple', given: 8, caught: 8 }],
    passed: [],
    proposed: [],
    uninspected: [],
  });
  assert.equal(revised.threshold, plain.threshold);
  assert.deepEqual(
    (await learnDefects(revised, defects)).model,
    revised,
    'the same defects are not learnt twice',
  );
});

test('the heat map places a defect that has no label, and says so where nothing stands out', async () => {
  const spotted = granite(500);
  const truth = paintSpot(spotted, { x: 110, y: 40, radiusPx: 9, contrast: -1 });
  const good = frameSet(20, granite);
  const { report: before } = await train(good);
  const plainest = before.scored.reduce((a, b) => (a.score < b.score ? a : b)).name;
  const frames = [spotted, granite(good.names.indexOf(plainest))];
  const { report, model } = await train(good, { defects: frameSet(2, (index) => frames[index]) });
  const [placed, unplaced] = report.knownDefects.proposed;
  assert.ok(overlaps(placed.box, truth) && placed.box.width < 64, JSON.stringify(placed));
  assert.deepEqual([unplaced, model.memory.defects.length], [{ name: 'frame1', box: null }, 1]);
  assert.deepEqual(report.knownDefects.passed, ['frame1']);
});

test('a recipe whose memory is full still learns a new defect, and a label outside the area is named', async () => {
  const boxed = (boxes, name) => ({
    ...frameSet(1, () => granite(500)),
    labels: [boxes.map((box) => ({ box, class: name }))],
  });
  const many = Array.from({ length: 40 }, (_, at) => ({ x: 30 + at, y: 40 + (at % 7), width: 4, height: 4 }));
  const area = [{ x: 0, y: 0, width: 128, height: 128 }];
  const { model } = await train(frameSet(10, granite), { area, defects: boxed(many, 'old') });
  const { model: revised } = await learnDefects(model, boxed([{ x: 90, y: 90, width: 9, height: 9 }], 'new'));
  assert.deepEqual(
    [model, revised].map(({ memory }) => [memory.defects.length, memory.defects.at(-1).class]),
    [
      [32, 'old'],
      [32, 'new'],
    ],
  );
  const outside = boxed([{ x: 140, y: 9, width: 9, height: 9 }]);
  assert.deepEqual(countStopped(await judgeDefects(model, outside)).uninspected, ['frame0']);
  const black = { ...granite(500), pixels: new Uint8Array(granite(500).pixels.length) };
  const unscored = { ...boxed([{ x: 90, y: 90, width: 9, height: 9 }]), read: async () => black };
  const { caught, uninspected } = countStopped(await judgeDefects(model, unscored));
  assert.deepEqual(
    [caught, uninspected],
    [1, []],
    'a frame that is stopped as a whole is not outside the area',
  );
});

test('another seed gives another network, and training shows its steps and can be cancelled among them', async () => {
  const frames = frameSet(10, granite);
  const [one, other] = await Promise.all([0, 1].map((seed) => train(frames, { methodOptions: { seed } })));
  assert.notEqual(...[one, other].map(({ model }) => channelOf(model, 'network').operator.weights));

  const controller = new AbortController();
  const steps = [];
  const watch = (stage, done, total) => {
    if (stage === 'Training the network' && steps.push([done, total]) === 2)
      controller.abort(new Error('Enough.'));
  };
  await assert.rejects(
    train(frames, { signal: controller.signal, methodOptions: { steps: 100_000 } }, watch),
    /Enough/,
  );
  assert.deepEqual(steps, [
    [25, 100_000],
    [50, 100_000],
  ]);
});

test('sources that see nothing do not dilute one that sees well', () => {
  const random = seededRandom(1);
  const peak = () => 10 - Math.log(-Math.log(random()));
  const caughtBeside = (blind) => {
    const peaks = (rise) => [peak() + rise, ...Array.from({ length: blind }, peak)];
    const good = Array.from({ length: 400 }, () => peaks(0));
    const painted = Array.from({ length: 100 }, () => ({
      kind: 'spots',
      isGross: false,
      peaks: peaks(12 * random()),
    }));
    const { scales } = learnFusion({
      sources: good[0].map(() => ({})),
      good,
      folds: good.map((_, i) => i % 5),
      painted,
      known: [],
    });
    const scores = (rise) => Array.from({ length: 4000 }, () => scoreOf(peaks(rise), scales));
    const threshold = scores(0).sort((a, b) => b - a)[40];
    return scores(6).filter((score) => score > threshold).length / 4000;
  };
  const [alone, crowded] = [0, 20].map(caughtBeside);
  assert.ok(alone > 0.9 && crowded > alone - 0.1, `${alone}, ${crowded}`);
});

test('overlapping frames of a recording are held out in runs', async () => {
  const web = surface(1, { material: 'wood', width: 128, height: 96 + 60 * 16 });
  const { report } = await train(
    frameSet(60, (index) => crop(web, { x: 0, y: 16 * index, width: 128, height: 96 })),
  );
  assert.ok(
    report.independentFrames < report.scored.length / 2,
    `${report.independentFrames} of ${report.scored.length}`,
  );

  const random = seededRandom(1);
  const rows = Array.from({ length: 200 }, () => [normal(random), normal(random)]);
  const places = Array.from({ length: 120 }, (_, index) => (index * 37) % 120);
  const changes = (span) => {
    const set = new TrainingSet({ ...frameSet(120), places });
    const seen = (place, measure) =>
      rows.slice(place, place + span).reduce((sum, row) => sum + row[measure], 0);
    set.keepNeighboursTogether(places.map((place) => [seen(place, 0), seen(place, 1)]));
    return set
      .inRecordedOrder()
      .filter((index, rank, all) => rank > 0 && set.folds[index] !== set.folds[all[rank - 1]]).length;
  };
  assert.ok(changes(1) > 60 && changes(6) <= 9, `${changes(1)} and ${changes(6)} changes of fold`);
});

test('cells whose dark rim and dark patches look like a ragged edge are inspected all over', async () => {
  const cell = (seed) => {
    const frame = mapPixels(surface(seed, { material: 'granite', width: 192, height: 192 }), (level, x, y) =>
      Math.min(x, y, 191 - x, 191 - y) < 7 ? 30 : 60 + level / 2,
    );
    const random = seededRandom(seed);
    paintSpot(frame, { x: 8, y: between(random, 50, 140), radiusPx: between(random, 4, 50), contrast: -0.7 });
    return frame;
  };
  const { model, report } = await train(frameSet(30, cell));
  assert.equal(report.area.hasEdge, false);
  assert.ok(createRecipe('cell', model).hash);
});

test('a lone inspected block gives the blobs a finite score', async () => {
  const area = [
    { x: 0, y: 0, width: 96, height: 128 },
    { x: 104, y: 48, width: 16, height: 16 },
  ];
  const { model } = await train(frameSet(10, granite), { area });
  assert.ok(Number.isFinite(new Inspector(createRecipe('stone', model).model).inspect(granite(0)).score));
});
