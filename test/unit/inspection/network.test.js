import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createGrid } from '#dist/imaging/grid.js';
import { Extractor, instructionSets } from '#dist/inspection/extractor.js';
import { networkAddon } from '#dist/inspection/network/addon.js';
import { initialWeights, LAYERS, OUTPUTS } from '#dist/inspection/network/architecture.js';
import { packDefect, unpackDefect } from '#dist/inspection/network/memory.js';
import { contrastChannel, defectPatches, wholePatch } from '#dist/inspection/network/patches.js';
import { normal, seededRandom } from '#dist/simulator/random.js';
import { surface } from '../../support/frames.js';

const CORRECTION = { lightSigmaPx: 32, lightFloor: 0.25 };

function randomPlane(columns, rows, random) {
  const plane = createGrid({ columns, rows, cellPx: 1 });
  plane.values.forEach((_, at) => (plane.values[at] = at % 37 === 5 ? NaN : 0.2 * normal(random)));
  return plane;
}

/** The definition, in double precision. */
function referenceOutput(layers, weights, { columns, rows, values }, gain) {
  let [width, height, first] = [columns, rows, 0];
  let pixels = Array.from(values, (contrast) => {
    const grains = (gain * contrast) / (1 + 0.45 * contrast);
    return Number.isNaN(grains) ? [0, 0] : [grains / Math.sqrt(1 + Math.abs(grains) / 3), 1];
  });
  layers.forEach(({ side, stride, dilation, outputs }, index) => {
    const inputs = pixels[0].length;
    const [outWidth, outHeight] = [width, height].map((size) => Math.ceil(size / stride));
    const biases = first + side * side * inputs * outputs;
    const along = (place, tap) => place * stride + (tap - ((side - 1) >> 1)) * dilation;
    pixels = Array.from({ length: outWidth * outHeight }, (_, at) => {
      const sums = weights.slice(biases, biases + outputs);
      for (let tap = 0; tap < side * side; tap++) {
        const [x, y] = [
          along(at % outWidth, tap % side),
          along(Math.floor(at / outWidth), Math.floor(tap / side)),
        ];
        if (x < 0 || y < 0 || x >= width || y >= height) continue;
        for (let term = 0; term < inputs * outputs; term++)
          sums[term % outputs] +=
            pixels[y * width + x][Math.floor(term / outputs)] *
            weights[first + tap * inputs * outputs + term];
      }
      return index < layers.length - 1 ? sums.map((sum) => Math.max(sum, 0)) : sums;
    });
    [width, height, first] = [outWidth, outHeight, biases + outputs];
  });
  return pixels.flat();
}

for (const [columns, rows] of [
  [32, 24],
  [19, 27],
  [3, 1],
]) {
  test(`${columns}x${rows}: outputs follow the definition, and gradients agree with finite differences`, () => {
    const random = seededRandom(columns);
    const weights = initialWeights(LAYERS, random).map((weight) => weight + 0.05 * normal(random));
    const plane = randomPlane(columns, rows, random);
    const expected = referenceOutput(LAYERS, [...weights], plane, 4);
    // Some cells have no gradient, as with the real loss.
    const byOutput = Float32Array.from(expected, (_, at) =>
      Math.floor(at / OUTPUTS) % 3 === 1 ? 0 : normal(random),
    );
    const loss = (some) =>
      referenceOutput(LAYERS, some, plane, 4).reduce((sum, value, at) => sum + value * byOutput[at], 0);
    const probes = Array.from({ length: 60 }, (_, probe) => {
      // Most weights lie in the later layers, so the first and the last are probed more densely.
      const at =
        probe < 10
          ? 26 * probe + 29
          : probe < 15
            ? weights.length - 1 - 4 * (probe - 10)
            : Math.floor(weights.length * random());
      const moved = (step) => [...weights].with(at, weights[at] + step);
      return { at, slope: (loss(moved(1e-6)) - loss(moved(-1e-6))) / 2e-6 };
    });
    assert.ok(probes.filter(({ slope }) => Math.abs(slope) > 0.01).length >= 5);

    for (const set of instructionSets()) {
      const network = new (networkAddon().Network)(LAYERS, set);
      const [output, byWeight] = [new Float32Array(expected.length), new Float32Array(weights.length)];
      network.setWeights(weights);
      network.forward(plane, 4, output);
      network.backward(byOutput, byWeight);
      output.forEach((value, at) => assert.ok(Math.abs(value - expected[at]) < 1e-4, `${set}: output ${at}`));
      for (const { at, slope } of probes)
        assert.ok(
          Math.abs(byWeight[at] - slope) < 1e-3 * (1 + Math.abs(slope)),
          `${set}: ${at}: ${byWeight[at]}, not ${slope}`,
        );
    }
  });
}

test('arrays that are too short, and layers that the kernels cannot run, are refused', () => {
  const { Network } = networkAddon();
  const [set] = instructionSets();
  assert.throws(() => new Network([{ ...LAYERS[0], outputs: 5 }], set), /multiple of 8/);
  const network = new Network(LAYERS, set);
  assert.throws(() => network.setWeights(new Float32Array(9)), /expected a Float32Array/);
  assert.throws(() => network.backward(new Float32Array(9), new Float32Array(9)), /must follow forward/);
  assert.throws(
    () => network.forward(randomPlane(64, 64, seededRandom(1)), 1, new Float32Array(9)),
    /expected a Float32Array/,
  );
  const operator = { kind: 'network', layers: LAYERS, weights: 'AAAA', grain: 0.1 };
  const channels = [{ operator, level: 1, windowPx: 4, stepPx: 4 }];
  assert.throws(() => new Extractor({ correction: CORRECTION, channels }), /weights do not fit/);
});

test('the network and self-reference give the same bits on any number of threads, and on AVX2, AVX-512 and NEON', () => {
  const weights = Buffer.from(initialWeights(LAYERS, seededRandom(1)).buffer).toString('base64');
  const channels = [
    { operator: { kind: 'network', layers: LAYERS, weights, grain: 0.1 }, level: 1, windowPx: 4, stepPx: 4 },
    { operator: { kind: 'repeats', radiusPx: 40 }, level: 2, windowPx: 5, stepPx: 2 },
  ];
  const frame = surface(1, { width: 517, height: 301 });
  const run = (options) => {
    const extractor = new Extractor({ correction: CORRECTION, channels }, options);
    const blocks = extractor.measureBlocks(frame);
    const values = Uint8Array.from(blocks.values, (_, block) => Number(block % blocks.columns > 3));
    return extractor.extract(frame, { ...blocks, values }).map((grid) => grid.values);
  };
  const expected = run({});
  assert.ok(Number.isNaN(expected[0][0]) && Number.isFinite(expected[0][4]), 'masked blocks give NaN');
  assert.ok(expected[1].every(Number.isFinite));
  assert.deepEqual(run({ threads: 3 }), expected);
  for (const instructionSet of instructionSets().filter((set) => /avx|neon/.test(set)))
    assert.deepEqual(run({ instructionSet }), expected, instructionSet);
});

test("a defect's patch has its marks and its class, also after it has been stored", () => {
  const frame = surface(1, { width: 400, height: 300 });
  const extractor = new Extractor({ correction: CORRECTION, channels: [contrastChannel(1)] });
  extractor.measureBlocks(frame);
  const whole = wholePatch(extractor.extract(frame)[0]);
  whole.contrast.values[0] = NaN;
  const cover = Uint8Array.from({ length: 200 }, (_, at) => Number(at % 20 < 10));
  const [patch] = defectPatches(
    whole,
    [{ box: { x: 0, y: 20, width: 20, height: 10 }, cover, class: 'slub' }],
    1,
  );
  const restored = unpackDefect(JSON.parse(JSON.stringify(packDefect(patch))));
  assert.deepEqual([restored.class, restored.marked], ['slub', patch.marked]);
  assert.deepEqual(
    [patch.marked.filter(Boolean).length, patch.marked.indexOf(1)],
    [25, 10 * patch.contrast.columns],
  );
  assert.ok(Number.isNaN(restored.contrast.values[0]));
  patch.contrast.values.subarray(1).forEach((contrast, at) => {
    assert.ok(
      Math.abs(restored.contrast.values[at + 1] - contrast) < 0.03 * (patch.grain + Math.abs(contrast)),
    );
  });
});
