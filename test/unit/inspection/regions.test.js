import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { findRegions } from '#dist/imaging/connected.js';

function floodFill({ columns, rows, values }, low, high, gap) {
  const offsets = Array.from({ length: 2 * gap + 3 }, (_, i) => i - gap - 1);
  const left = new Set([...values.keys()].filter((cell) => values[cell] > low));
  const regions = [];
  for (const start of left) {
    const cells = [start];
    left.delete(start);
    for (const cell of cells) {
      for (const dy of offsets) {
        for (const dx of offsets) {
          const [x, y] = [(cell % columns) + dx, Math.floor(cell / columns) + dy];
          if (x >= 0 && x < columns && y >= 0 && y < rows && left.delete(y * columns + x))
            cells.push(y * columns + x);
        }
      }
    }
    const score = Math.max(...cells.map((cell) => values[cell]));
    if (score > high) regions.push([score, ...cells.sort((a, b) => a - b)]);
  }
  return regions;
}

test('regions are what a flood fill finds, worst first', () => {
  const maps = fc
    .tuple(fc.integer({ min: 1, max: 12 }), fc.integer({ min: 1, max: 12 }))
    .chain(([columns, rows]) =>
      fc
        .array(fc.nat(9), { minLength: columns * rows, maxLength: columns * rows })
        .map((values) => ({ columns, rows, features: 1, cellPx: 4, values: Float32Array.from(values) })),
    );
  const property = fc.property(maps, fc.nat(2), (map, gap) => {
    const found = findRegions(map, 5 + gap, 7, gap).map(({ score, runs }) => [
      score,
      ...runs.flatMap(({ y, first, last }) =>
        Array.from({ length: last - first + 1 }, (_, i) => y * map.columns + first + i),
      ),
    ]);
    assert.deepEqual(found.toSorted(), floodFill(map, 5 + gap, 7, gap).toSorted());
    assert.ok(found.every((region, i) => i === 0 || region[0] <= found[i - 1][0]));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
