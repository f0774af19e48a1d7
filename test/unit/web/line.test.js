import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { paintSpot } from '#dist/simulator/surfaces.js';
import { Coverage } from '#dist/web/coverage.js';
import { Tracker } from '#dist/web/tracker.js';
import { frameSet, greyFrame } from '../../support/frames.js';
import {
  followWeb,
  learnWeb,
  makeWeb,
  MARGIN_PX,
  MM_PER_PX,
  PERIOD_MS,
  shoot,
  steady,
  turned,
  VIEW,
} from '../../support/web.js';
import { train } from '../../support/training.js';

const model = await learnWeb('paper');
const GOOD = makeWeb('paper', 6000);
const toM = (px) => (px * MM_PER_PX) / 1000;

/** Good paper with dark boxes: x, y, width and height, with x as the picture has it. */
function flawed(...boxes) {
  const web = { ...GOOD, pixels: GOOD.pixels.slice() };
  for (const [x, y, width, height] of boxes)
    for (let row = y; row < y + height; row++)
      web.pixels.fill(
        90,
        row * web.width + Math.max(0, MARGIN_PX + x),
        row * web.width + MARGIN_PX + x + width,
      );
  return web;
}

const play = (follower, web, positions) =>
  [...positions].map((px, seed) => follower.show(shoot(web, px, seed)));

function assertNear(actual, expected, tolerance) {
  assert.equal(actual.length, expected.length, JSON.stringify(actual));
  assert.ok(
    actual.flat().every((value, index) => Math.abs(value - expected.flat()[index]) <= tolerance),
    `${JSON.stringify(actual)} is not ${JSON.stringify(expected)}`,
  );
}

/** The defects are these boxes, to within the wander. */
function assertBoxes(defects, boxes) {
  const found = defects.map(({ across_mm, position_m, width_mm, length_mm }) =>
    [across_mm, 1000 * position_m, width_mm, length_mm].map((mm) => mm / MM_PER_PX),
  );
  assertNear(
    found.sort((a, b) => a[1] - b[1]),
    boxes,
    8,
  );
}

/** The gaps have these reasons and ends in pixels, and add up with what was inspected. */
function assertGaps({ gaps, roll }, expected) {
  assert.deepEqual(
    gaps.map(({ reason, estimated }) => [reason, estimated]),
    expected.map(([reason, estimated]) => [reason, estimated]),
  );
  assertNear(
    gaps.map(({ from_m, to_m }) => [from_m, to_m]),
    expected.map((gap) => gap.slice(2).map(toM)),
    toM(3),
  );
  assertNear([gaps.reduce((m, gap) => m + gap.to_m - gap.from_m, roll.inspected_m)], [roll.length_m], 1e-9);
}

test('each defect gives one event of its size, however many frames show it, and again after backing up', () => {
  const boxes = [
    [20, 400, 20, 14],
    [220, 410, 12, 12],
    [0, 900, VIEW.width, 6],
    [120, 1400, 6, 20 * VIEW.height],
  ];
  const web = flawed(...boxes.map((box) => (box[0] === 0 ? [-MARGIN_PX, 900, GOOD.width, 6] : box)));
  for (const stepPx of [140, 20]) {
    const follower = followWeb(model);
    const back = [...steady(1120, stepPx, 280)].reverse();
    play(follower, web, [...steady(1120, stepPx), ...back, ...steady(5600, stepPx, 280)]);
    const result = follower.end();
    assertBoxes(result.defects, boxes);
    assertGaps(result, []);
    assertNear(
      [result.roll.length_m, result.roll.width_mm],
      [toM(5600 + VIEW.height), VIEW.width * MM_PER_PX],
      0.002,
    );
    assert.deepEqual(
      follower.heard.defect.map(({ defect_id, ended }) => `${defect_id} ${ended}`),
      ['1 true', '2 true', '3 true', '4 false', '4 true'],
    );
    assert.ok(
      follower.heard.defect[3].length_mm < 2 * VIEW.height * MM_PER_PX,
      'a running defect is announced at once',
    );
    assert.deepEqual([...new Set(follower.heard.pictures)], [1, 2, 3, 4]);
  }
});

test('a broken line is one defect, along the web or across it', () => {
  const follower = followWeb(model);
  const dashes = [0, 1, 2, 3, 4].map((index) => [100, 400 + 130 * index, 5, 70]);
  play(
    follower,
    flawed(...dashes, [20, 1500, 50, 5], [110, 1500, 40, 5], [200, 1500, 40, 5]),
    steady(2000, 100),
  );
  assertBoxes(follower.end().defects, [
    [100, 400, 5, 590],
    [20, 1500, 220, 5],
  ]);
});

for (const direction of ['up', 'left', 'right']) {
  test(`a web that moves ${direction} gives the same places`, async () => {
    const good = frameSet(30, (index) => turned(shoot(GOOD, index * VIEW.height, index), direction));
    const follower = followWeb((await train(good, { falseRejectRate: 0.001 })).model, { direction });
    const web = flawed([40, 500, 30, 12]);
    for (const px of steady(900, 90)) follower.show(turned(shoot(web, px, px), direction));
    assertBoxes(follower.end().defects, [[40, 500, 30, 12]]);
  });
}

test('lost frames leave a gap only where no other frame shows the web, and the next verdict is no pass', () => {
  const follower = followWeb(model);
  const lost = [3, 8, 9, 10, 11];
  const verdicts = [...steady(14, 1)].map((index) =>
    lost.includes(index) ? follower.skip('frames_lost') : follower.show(shoot(GOOD, 70 * index, index)),
  );
  assert.deepEqual(
    verdicts.flatMap((verdict, index) => (verdict && verdict !== 'pass' ? `${index} ${verdict}` : [])),
    ['12 unseen_material'],
  );
  assertGaps(follower.end(), [['frames_lost', true, 490 + VIEW.height, 840]]);
});

test('a run that is too fast is one gap, and none of its frames passes', () => {
  const follower = followWeb(model);
  const verdicts = play(follower, GOOD, [0, 100, 200, 450, 700, 950, 1050]);
  assert.deepEqual(verdicts, ['pass', 'pass', 'pass', ...Array(3).fill('unseen_material'), 'pass']);
  assertGaps(follower.end(), [['too_fast', true, 200 + VIEW.height, 200 + 4 * VIEW.height]]);
});

test('a pause and a dead lamp are gaps with their reasons', () => {
  const follower = followWeb(model);
  const dark = greyFrame(VIEW.width, VIEW.height, () => 2);
  for (const px of steady(2000, 100)) {
    if (px > 200 && px < 700) follower.skip('paused', shoot(GOOD, px, px));
    else follower.show(px > 1000 && px < 1500 ? dark : shoot(GOOD, px, px));
  }
  const { gaps, roll } = follower.end();
  assertGaps({ gaps, roll }, [
    ['paused', false, 200 + VIEW.height, 700],
    ['fault', true, 1000 + VIEW.height, 1500 + VIEW.height],
  ]);
  assertNear([roll.length_m], [toM(2000 + VIEW.height)], toM(3));
});

test('pictures that cannot tell the travel pass nothing, and an encoder takes their place', () => {
  const blind = ({ line }) => {
    const { observe } = Object.getPrototypeOf(line);
    let run = 0;
    line.observe = (period) =>
      observe.call(line, {
        ...period,
        sight: { ...period.sight, reading: { run: ++run, broke: 'ambiguous' } },
      });
  };
  const alone = followWeb(model);
  blind(alone);
  assert.deepEqual(play(alone, GOOD, [0, 50, 100]), ['pass', 'travel_unknown', 'travel_unknown']);
  assertGaps(alone.end(), [['travel_unknown', true, VIEW.height, VIEW.height]]);

  const counted = followWeb(model, { travel: 'encoder', mm_per_count: MM_PER_PX / 2 });
  blind(counted);
  const web = flawed([60, 1300, 20, 14]);
  const verdicts = [0, 150, 300, 600, 750, 900, 1050, 1200, 1350].map((px) =>
    counted.show(shoot(web, px, px), (2 * px + 64_000) % 65_536),
  );
  assert.deepEqual(verdicts.slice(0, 5), ['pass', 'pass', 'pass', 'unseen_material', 'pass']);
  const result = counted.end();
  assertGaps(result, [['too_fast', false, 300 + VIEW.height, 600]]);
  assertBoxes(result.defects, [[60, 1300, 20, 14]]);
});

test('an encoder sets the scale where mm_per_px is a little off, and one that is silent is a warning', () => {
  const settings = { travel: 'encoder', mm_per_count: MM_PER_PX, mm_per_px: 1.03 * MM_PER_PX };
  const follower = followWeb(model, settings);
  for (const px of steady(5000, 100)) follower.show(shoot(GOOD, px, px), px);
  assertNear([follower.end().roll.length_m], [toM(5000 + VIEW.height)], toM(25));
  assert.deepEqual([...follower.heard.warnings], []);
  const silent = followWeb(model, settings);
  assert.deepEqual(play(silent, GOOD, [0, 100]), ['pass', 'pass']);
  assert.deepEqual([...silent.heard.warnings], ['encoder_silent']);
});

test('at a fixed speed, frames that abut leave no gap, and a defect on their border is one', () => {
  const follower = followWeb(model, {
    travel: 'speed',
    m_per_min: (60 * VIEW.height * MM_PER_PX) / PERIOD_MS,
  });
  const web = flawed([80, 3 * VIEW.height - 20, 20, 40]);
  for (const index of steady(8, 1)) {
    if (index === 6) follower.skip('frames_lost');
    else follower.show(shoot(web, index * VIEW.height, index));
  }
  const result = follower.end();
  assertBoxes(result.defects, [[80, 3 * VIEW.height - 20, 20, 40]]);
  assertGaps(result, [['frames_lost', false, 6 * VIEW.height, 7 * VIEW.height]]);
});

function playDirty(follower, web, positions, isDirty = () => true) {
  return [...positions].map((px, seed) => {
    const frame = shoot(web, px, seed);
    if (isDirty(px)) paintSpot(frame, { x: 100, y: 130, radiusPx: 6 });
    return follower.show(frame);
  });
}

test('dirt on the lens is a warning and no defect, its strip is still inspected, and cleaning ends it', () => {
  const follower = followWeb(model);
  const verdicts = playDirty(follower, flawed([94, 1500, 12, 12]), steady(4000, 60), (px) => px < 2000);
  const result = follower.end();
  assertBoxes(result.defects, [[94, 1500, 12, 12]]);
  assert.deepEqual(new Set([...verdicts.slice(5, 20), ...verdicts.slice(30)]), new Set(['pass']));
  assert.deepEqual(
    [[...follower.heard.warnings], follower.line.dirt.specks, result.gaps],
    [['lens_dirty'], [], []],
  );
});

test('dirt stays hidden over a restart, unless the lens has been cleaned', () => {
  const before = followWeb(model);
  playDirty(before, GOOD, steady(600, 60));
  const { roll } = before.end();
  for (const isDirty of [true, false]) {
    const follower = followWeb(model, {}, roll);
    assert.ok(!playDirty(follower, GOOD, steady(120, 60), () => isDirty).includes('reject'));
    assert.equal(follower.line.dirt.specks.length, Number(isDirty));
  }
});

test('what dirt hides from every frame is a gap', () => {
  const follower = followWeb(model);
  const verdicts = playDirty(follower, GOOD, steady(1400, 140));
  const { gaps, defects } = follower.end();
  assert.deepEqual(
    [defects, new Set(gaps.map(({ reason }) => reason)), verdicts.at(-1)],
    [[], new Set(['dirt']), 'unseen_material'],
  );
});

test("a roller's mark that comes in step with the frames is no dirt", () => {
  const follower = followWeb(model);
  const marks = Array.from({ length: 10 }, (_, index) => [100, 310 + 150 * index, 12, 12]);
  play(follower, flawed(...marks), steady(1950, 150));
  assertBoxes(follower.end().defects, marks);
  assert.deepEqual([...follower.heard.warnings], []);
});

test('a faint find in one of many frames is a flicker, unlike a strong one or one in the only frame', () => {
  const countEvents = (stepPx, score) => {
    const ended = [];
    const tracker = new Tracker((track) => ended.push(track));
    for (const from of steady(400, stepPx)) {
      const view = { from, to: from + 200, edgePx: 0 };
      const sighting = {
        from: 250,
        to: 260,
        left: 5,
        right: 15,
        kind: 'spot',
        score,
        view,
        box: { x: 5, y: 5, width: 10, height: 10 },
      };
      tracker.observe(GOOD, view, 1, from === 200 ? [{ sighting }] : []);
    }
    tracker.finish();
    return ended.length;
  };
  assert.deepEqual([countEvents(20, 1.2), countEvents(20, 2), countEvents(200, 1.2)], [0, 1, 1]);
});

test('a mark is timed for the marker through a stop, and long or many defects stop the line once each', () => {
  const follower = followWeb(model, {
    marker_m: toM(500),
    stop_length_m: toM(300),
    stop_points: 2,
    stop_within_m: 1,
  });
  const positions = [...steady(600, 60), ...Array(20).fill(600), ...steady(4800, 60, 660)];
  play(
    follower,
    flawed([60, 430, 14, 14], [160, 700, 14, 14], [60, 1000, 14, 14], [100, 4100, 6, 600]),
    positions,
  );
  const { mark, stop } = follower.heard;
  const dueMs = (px) => PERIOD_MS * (1 + 20 + (px + 500) / 60);
  assertNear(
    mark.map(({ atMs }) => atMs),
    [430, 700, 1000, 4100].map(dueMs),
    PERIOD_MS / 2,
  );
  assert.deepEqual(
    mark.map(({ defect_id, late_mm }) => [defect_id, late_mm]),
    [1, 2, 3, 4].map((id) => [id, 0]),
  );
  assert.deepEqual(
    stop.map(({ rule, defect_id }) => [rule, defect_id]),
    [
      ['points', 3],
      ['length', 4],
    ],
  );
});

test('a new roll starts at 0, and ends the defects of the last', () => {
  const follower = followWeb(model);
  const web = flawed([60, 520, 14, 14], [60, 1300, 14, 14]);
  follower.line.startRoll('A', 0);
  play(follower, web, steady(500, 100));
  follower.line.startRoll('B', 0);
  play(follower, web, steady(1500, 100, 600));
  const { defects } = follower.end();
  assert.deepEqual(
    defects.map(({ roll, defect_id }) => roll + defect_id),
    ['A1', 'B1'],
  );
  assertBoxes(defects, [
    [60, 520, 14, 14],
    [60, 700, 14, 14],
  ]);
  assert.deepEqual(
    [...follower.heard.rolls.values()].map(({ resume }) => resume === null),
    [true, false],
  );
});

test('after a power cut the roll goes on: a defect that was in view gets its event, and an encoder measures the gap', () => {
  const settings = { travel: 'encoder', mm_per_count: MM_PER_PX };
  const web = flawed([60, 1380, 14, 14], [60, 2500, 14, 14]);
  const first = followWeb(model, settings);
  for (const px of steady(1300, 100)) first.show(shoot(web, px, px), px);
  const stored = { ...first.heard.rolls.get('1-1'), updated_at: Date.now() - 1000 };
  assert.deepEqual(first.heard.defect, []);

  const second = followWeb(model, settings, stored);
  assert.equal(second.show(shoot(web, 1900, 1)), 'travel_unknown');
  for (const px of steady(2800, 100, 2000)) second.show(shoot(web, px, px), px);
  const result = second.end();
  assertBoxes(result.defects, [
    [60, 1380, 14, 14],
    [60, 2500, 14, 14],
  ]);
  assertGaps(result, [['restart', false, 1300 + VIEW.height, 2000]]);
});

test('whatever the views, a place is in a gap exactly if no view showed it in time', () => {
  const step = fc.record({
    px: fc.integer({ min: -5, max: 14 }),
    hole: fc.option(fc.nat(8)),
    isLost: fc.boolean(),
  });
  fc.assert(
    fc.property(fc.array(step, { maxLength: 40 }), (steps) => {
      const gaps = [];
      const coverage = new Coverage(0, (gap) => gaps.push(gap));
      const seen = new Set();
      let [at, furthest] = [0, 0];
      for (const { px, hole, isLost } of steps) {
        at += px;
        furthest = Math.max(furthest, at);
        coverage.passed(10 * at, { reason: 'fault', estimated: false });
        const cells = [...steady(9, 1)].filter((cell) => !isLost && cell !== hole).map((cell) => at + cell);
        coverage.inspected(cells.map((cell) => ({ from: 10 * cell, to: 10 * cell + 10 })));
        for (const cell of cells) if (cell >= furthest) seen.add(cell);
      }
      coverage.finish();
      for (let cell = 0; cell < coverage.frontierPx / 10; cell++)
        assert.equal(
          gaps.filter(({ from, to }) => from <= 10 * cell && to > 10 * cell).length,
          seen.has(cell) ? 0 : 1,
        );
    }),
    { seed: 1, numRuns: 300 },
  );
});
