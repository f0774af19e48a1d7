import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { areaUnder, rocCurve } from '#dist/quality/evaluation/curves.js';
import { PixelTally } from '#dist/quality/evaluation/pixel-tally.js';
import { proportion } from '#dist/quality/evaluation/proportion.js';

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const assertNear = (got, expected, tolerance = 1e-9) =>
  assert.ok(Math.abs(got - expected) <= tolerance, `${got} is not ${expected}`);

function pairwiseAuroc(good, defective) {
  return mean(defective.flatMap((bad) => good.map((fine) => (bad > fine ? 1 : bad === fine ? 0.5 : 0))));
}

function pixelsOf({ mask, map }) {
  return Array.from(mask.defective, (defective, i) => {
    const [x, y] = [i % mask.width, Math.floor(i / mask.width)];
    const score = map
      ? map.values[Math.floor(y / map.cellPx) * map.columns + Math.floor(x / map.cellPx)]
      : Infinity;
    return { x, y, defective, score };
  });
}

/** Merges the defective pixels that touch at a side or a corner. */
function touchingGroups(pixels) {
  let groups = [];
  for (const pixel of pixels.filter(({ defective }) => defective)) {
    const touches = (group) => group.some(({ x, y }) => Math.hypot(x - pixel.x, y - pixel.y) < 1.5);
    groups = [...groups.filter((group) => !touches(group)), [pixel, ...groups.filter(touches).flat()]];
  }
  return groups;
}

/** Tries every threshold, and integrates the mean overlap up to a false-positive rate of 0.3. */
function plainAupro(sound, regions) {
  const thresholds = [...new Set([...sound, ...regions.flat()])].sort((a, b) => b - a);
  let [area, lastRate, lastOverlap] = [0, 0, 0];
  for (const threshold of thresholds) {
    const marked = (scores) => mean(scores.map((score) => Number(score >= threshold)));
    const [rate, overlap] = [marked(sound), mean(regions.map(marked))];
    const width = Math.min(rate, 0.3) - lastRate;
    if (width > 0) area += width * (lastOverlap + ((overlap - lastOverlap) * width) / (rate - lastRate) / 2);
    [lastRate, lastOverlap] = [rate, overlap];
  }
  return area / 0.3;
}

const several = (item, length) => fc.array(item, { minLength: length, maxLength: length });
const side = fc.integer({ min: 1, max: 12 });
/** Ties, scores one part in 4,000 apart, a vast range, and cells that were not inspected. */
const cellScore = fc.oneof(
  fc.integer({ min: 4000, max: 4008 }),
  fc.integer({ min: -60, max: 60 }).map((power) => 3 ** power),
  fc.constant(-Infinity),
);
const scoredImage = fc.tuple(side, side, fc.integer({ min: 1, max: 5 })).chain(([width, height, cellPx]) => {
  const [columns, rows] = [Math.ceil(width / cellPx), Math.ceil(height / cellPx)];
  return fc.record({
    mask: several(fc.constantFrom(0, 0, 0, 1), width * height).map((bits) => ({
      width,
      height,
      defective: Uint8Array.from(bits),
    })),
    map: fc.option(
      several(cellScore, columns * rows).map((values) => ({
        columns,
        rows,
        features: 1,
        cellPx,
        values: Float32Array.from(values),
      })),
      { freq: 12 },
    ),
  });
});

test('image AUROC is the share of pairs in the right order, a tie counting half', () => {
  const scores = fc.array(
    fc.oneof(fc.nat(5), fc.double({ noNaN: true }), fc.constantFrom(Infinity, -Infinity)),
    { minLength: 1 },
  );
  fc.assert(
    fc.property(scores, scores, (good, bad) =>
      assertNear(areaUnder(rocCurve(good, bad)), pairwiseAuroc(good, bad)),
    ),
    { seed: 1, numRuns: 300 },
  );
});

test('pixel AUROC and AUPRO equal their definitions', () => {
  fc.assert(
    fc.property(fc.array(scoredImage, { minLength: 1, maxLength: 4 }), (images) => {
      const tally = new PixelTally();
      for (const { mask, map } of images) tally.add(mask, map);
      const pixels = images.map(pixelsOf);
      const scores = (some) => some.map(({ score }) => score);
      const sound = scores(pixels.flat().filter(({ defective }) => !defective));
      const regions = pixels.flatMap(touchingGroups).map(scores);
      const figures = tally.figures();
      if (sound.length === 0 || regions.length === 0) return assert.equal(figures, null);
      assertNear(figures.auroc, pairwiseAuroc(sound, regions.flat()));
      assertNear(figures.aupro, plainAupro(sound, regions));
    }),
    { seed: 2, numRuns: 60 },
  );
});

function binomialAtMost(count, total, rate) {
  let [logTerm, sum] = [total * Math.log1p(-rate), 0];
  for (let k = 0; k <= count; k++) {
    sum += Math.exp(logTerm);
    logTerm += Math.log(((total - k) / (k + 1)) * (rate / (1 - rate)));
  }
  return sum;
}

test('each end of an interval leaves a binomial tail of 2.5%', () => {
  const counts = fc
    .integer({ min: 1, max: 5000 })
    .chain((total) => fc.tuple(fc.nat(total), fc.constant(total)));
  fc.assert(
    fc.property(counts, ([count, total]) => {
      const [low, high] = proportion(count, total).ci95;
      if (count === 0) assert.equal(low, 0);
      else assertNear(binomialAtMost(count - 1, total, low), 0.975, 1e-5);
      if (count === total) assert.equal(high, 1);
      else assertNear(binomialAtMost(count, total, high), 0.025, 1e-5);
    }),
    { seed: 3, numRuns: 300 },
  );
});
