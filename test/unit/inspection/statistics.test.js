import assert from 'node:assert/strict';
import { test } from 'node:test';
import { independentCount, thresholdFor } from '#dist/inspection/calibration/threshold.js';
import { chiSquareThreshold, logChiSquareTail } from '#dist/inspection/detectors/eigenfilter/chi-square.js';
import { fitGaussian } from '#dist/inspection/statistics/gaussian.js';
import { seededRandom } from '#dist/simulator/random.js';
import { normal } from '../../support/frames.js';

test('far chi-square tails for nine degrees of freedom', () => {
  const known = [
    [1e-6, 44.810938],
    [1e-12, 76.005925],
    [1e-35, 188.157396],
    [1e-50, 259.463587],
  ];
  for (const [tail, value] of known)
    assert.ok(Math.abs(chiSquareThreshold(tail, 9) - value) < 1e-6, `${tail}`);
});

test('the tail matches its closed form for four degrees of freedom, down to 1e-300', () => {
  const closedForm = (x) => -x / 2 + Math.log1p(x / 2);
  for (const x of [0.01, 1, 5.9, 6.1, 50, 1300])
    assert.ok(Math.abs(logChiSquareTail(x, 4) - closedForm(x)) < 1e-7, `${x}`);
  assert.ok(Math.abs(closedForm(chiSquareThreshold(1e-300, 4)) - Math.log(1e-300)) < 1e-7);
  assert.throws(() => chiSquareThreshold(0, 9), /Expected a tail/);
});

test('on Gaussian features the share of windows over the threshold is the tail asked for', () => {
  const random = seededRandom(1);
  const mixing = Array.from({ length: 9 }, (_, i) =>
    Array.from({ length: 9 }, () => normal(random) * 3 ** -i),
  );
  const draw = () => mix(mixing.map(() => normal(random)));
  const mix = (sources) =>
    mixing.map((row, i) => row.reduce((sum, weight, j) => sum + weight * sources[j], 3 ** -i));
  const { mean, whitening } = fitGaussian(Float32Array.from(Array.from({ length: 40_000 }, draw).flat()), 9);
  const distances = Array.from({ length: 100_000 }, draw).map((features) => {
    let weight = 0;
    const whitened = mean.map((_, i) =>
      features.slice(0, i + 1).reduce((sum, x, j) => sum + whitening[weight++] * (x - mean[j]), 0),
    );
    return Math.hypot(...whitened) ** 2;
  });
  for (const tail of [0.1, 0.01, 0.001]) {
    const threshold = chiSquareThreshold(tail, 9);
    const over = distances.filter((distance) => distance > threshold).length;
    const expected = tail * distances.length;
    assert.ok(Math.abs(over - expected) < 4 * Math.sqrt(expected), `${over} windows over a tail of ${tail}`);
  }
});

test('over many samples, a threshold is exceeded about as often as asked', () => {
  const random = seededRandom(2);
  const tailOf = (threshold) => threshold ** -4;
  for (const [count, rate] of [
    [20, 0.05],
    [100, 0.01],
    [20, 0.01],
    [1000, 0.01],
  ]) {
    const rates = Array.from({ length: 1500 }, () =>
      tailOf(
        thresholdFor(
          rate,
          Array.from({ length: count }, () => (1 - random()) ** -0.25),
        ),
      ),
    );
    const ratio = rates.reduce((sum, value) => sum + value) / rates.length / rate;
    assert.ok(ratio > 0.8 && ratio < 1.25, `${ratio} times a rate of ${rate} from ${count}`);
  }
});

test('far beyond the sample, peaks of many values exceed the threshold no more often than asked', () => {
  const random = seededRandom(4);
  const rates = Array.from({ length: 1500 }, () => {
    const peaks = Array.from({ length: 200 }, () => 4 - 0.4 * Math.log(-Math.log(random())));
    return Math.exp((4 - thresholdFor(1e-4, peaks)) / 0.4);
  });
  const ratio = rates.reduce((sum, value) => sum + value) / rates.length / 1e-4;
  assert.ok(ratio > 0.2 && ratio < 1.25, `${ratio}`);
});

test('frames that repeat their neighbours count for less, and widen the threshold', () => {
  const random = seededRandom(3);
  const scores = Array.from({ length: 60 }, () => 3 - Math.log(1 - random()));
  const video = scores.flatMap((score) => Array.from({ length: 10 }, () => score + 0.05 * random()));
  assert.equal(independentCount(scores), 60);
  assert.ok(Math.abs(independentCount(video) - 60) < 20, `${independentCount(video)}`);
  assert.ok(thresholdFor(0.001, video, 60) > thresholdFor(0.001, video));
});
