import assert from 'node:assert/strict';
import { test } from 'node:test';
import { independentCount } from '#dist/inspection/calibration/neighbours.js';
import { findSuspects } from '#dist/inspection/calibration/suspects.js';
import { rateAtScore, scoreAtRate } from '#dist/inspection/calibration/tail.js';
import { ceilingFor, framesToSettle, thresholdFor } from '#dist/inspection/calibration/threshold.js';
import { chiSquareThreshold, logChiSquareTail } from '#dist/inspection/detectors/eigenfilter/chi-square.js';
import { fitGaussian } from '#dist/inspection/statistics/gaussian.js';
import { normal, seededRandom } from '#dist/simulator/random.js';

const sampleOf = (scores) => ({ scores, independent: scores.length, checkRate: 0 });
const gumbelPeak = (random) => 4 - 0.4 * Math.log(-Math.log(random()));
const gumbelRate = (threshold) => 1 - Math.exp(-Math.exp((4 - threshold) / 0.4));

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

test('over many samples of peaks, a threshold is exceeded about as often as asked', () => {
  const random = seededRandom(2);
  for (const [count, rate, minRatio] of [
    [20, 0.05, 0.8],
    [20, 0.01, 0.8],
    [100, 0.01, 0.8],
    [1000, 0.01, 0.8],
    [200, 1e-4, 0.2],
  ]) {
    const rates = Array.from({ length: 1500 }, () =>
      gumbelRate(scoreAtRate(rate, sampleOf(Array.from({ length: count }, () => gumbelPeak(random))))),
    );
    const ratio = rates.reduce((sum, value) => sum + value) / rates.length / rate;
    assert.ok(ratio > minRatio && ratio < 1.25, `${ratio} times a rate of ${rate} from ${count}`);
  }
});

test('no target lifts the threshold far above the good scores, or near a gross one', () => {
  const random = seededRandom(4);
  const sample = sampleOf(Array.from({ length: 30 }, () => 3 - Math.log(1 - random())));
  const lowest = (gross) => thresholdFor(1e-9, { ...sample, ceiling: ceilingFor(sample, gross) });
  assert.equal(lowest([]).threshold, 1.5 * Math.max(...sample.scores));

  const usual = scoreAtRate(0.01, sample);
  const { threshold, expectedRate } = lowest([1.6 * usual, 1.6 * usual, Infinity]);
  assert.ok(threshold > usual && threshold < 1.1 * usual);
  assert.ok(Math.abs(scoreAtRate(expectedRate, sample) - threshold) < 1e-9);
  assert.equal(lowest([3]).threshold, usual);
});

test('the rate to expect counts the frame checks, and good frames far above the fitted tail', () => {
  const random = seededRandom(5);
  const scores = Array.from({ length: 100 }, () => gumbelPeak(random));
  const at = (changes) => thresholdFor(0.01, { ...sampleOf(scores), ceiling: 100, ...changes });
  assert.equal(at({}).expectedRate, 0.01);
  const checked = at({ checkRate: 0.004 });
  assert.ok(checked.expectedRate === 0.01 && checked.threshold > at({}).threshold);
  assert.ok(Math.abs(rateAtScore(checked.threshold, sampleOf(scores)) - 0.006) < 1e-9);
  assert.ok(Math.abs(at({ checkRate: 0.03 }).expectedRate - 0.035) < 1e-9);
  const blemished = at({ scores: scores.map((score, index) => (index < 5 ? 20 + index : score)) });
  assert.ok(blemished.threshold < 10 && blemished.expectedRate >= 0.05, JSON.stringify(blemished));
});

test('frames are suspects if a gap parts them from the rest, and not if the scores only trail off', () => {
  const usual = Array.from({ length: 40 }, (_, index) => 3.5 + index / 40);
  assert.deepEqual(findSuspects([30, 14, ...usual]), [0, 1]);
  assert.deepEqual(findSuspects([20, 14, 11, 9, 7, 6, 5, ...usual]), []);
});

test('the advice never asks for more frames than can be recorded', () => {
  assert.deepEqual(framesToSettle(0.01, 200, 200), { settledRate: 0.01, moreFrames: 400 });
  assert.deepEqual(framesToSettle(1e-5, 200, 100), { settledRate: 12 / 5000, moreFrames: 4800 });
});

test('frames that repeat their neighbours count for less, and widen the threshold', () => {
  const random = seededRandom(3);
  const scores = Array.from({ length: 60 }, () => 3 - Math.log(1 - random()));
  const video = scores.flatMap((score) => Array.from({ length: 10 }, () => score + 0.05 * random()));
  assert.equal(independentCount(scores), 60);
  assert.ok(Math.abs(independentCount(video) - 60) < 20, `${independentCount(video)}`);
  assert.ok(scoreAtRate(0.001, { scores: video, independent: 60 }) > scoreAtRate(0.001, sampleOf(video)));
});
