// The section that tunes each constant of the fusion without one set, and then tries it on that set.
import { readImage } from '#dist/imaging/files/read.js';
import { ceilingFor, DEFAULT_RATE, thresholdFor } from '#dist/inspection/calibration/threshold.js';
import { FUSION, learnFusion, scoreOf } from '#dist/inspection/detectors/combined/weights.js';
import { gatherPeaks } from '#dist/inspection/layers/peaks.js';
import { layerValues } from '#dist/inspection/layers/scales.js';
import { Scanner } from '#dist/inspection/scanner.js';
import { formatPercent } from '#dist/quality/evaluation/summary.js';
import { atMost } from '../targets.js';
import { ELEVEN_SETS, mean } from './surfaces.js';

const FACTORS = [1, 0.5, 0.75, 1.5, 2];
/** In the choice of a value, a rejected fraction of the good images costs this many of the defective ones. */
const REJECT_COST = 2;
/** It plays no part without known defects. */
const UNUSED = ['knownShare'];

/** Gives a function from constants to what they do on the set's test images. */
async function openSet(surfaces, set) {
  const { model, evidence } = await surfaces.learn(set, {});
  const [{ images }] = await surfaces.evaluateSets([set]);
  const scanner = new Scanner(model);
  const tests = [];
  for (const { path, defective, reason } of images) {
    const isScored = reason === 'ok' || reason === 'defect';
    const peaks =
      isScored && layerValues(gatherPeaks(scanner.scan(await readImage(path)), model.layers), model.layers);
    tests.push({ defective, peaks });
  }
  scanner.close();
  return (constants) => {
    const { scales, scores } = learnFusion(evidence, constants);
    const score = ({ peaks }) => (peaks ? scoreOf(peaks, scales) : Infinity);
    const sample = { ...model.calibration, scores };
    const ceiling = ceilingFor(sample, evidence.painted.filter(({ isGross }) => isGross).map(score));
    const { threshold } = thresholdFor(DEFAULT_RATE, { ...sample, ceiling });
    const stopped = (defective) =>
      mean(tests.filter((one) => one.defective === defective).map((one) => +(score(one) > threshold)));
    return { caught: stopped(true), rejected: stopped(false) };
  };
}

export async function constants(surfaces) {
  const sets = [];
  for (const set of ELEVEN_SETS) sets.push(await openSet(surfaces, set));
  const table = [
    [
      'constant',
      'value',
      'chosen without a set',
      'caught on that set',
      'good rejected',
      'caught from half to twice',
    ],
  ];
  const losses = [];
  for (const [name, value] of Object.entries(FUSION).filter(([name]) => !UNUSED.includes(name))) {
    const results = FACTORS.map((factor) =>
      sets.map((trySet) => trySet({ ...FUSION, [name]: factor * value })),
    );
    const chosen = sets.map((_, leftOut) => {
      const worths = results.map((bySet) =>
        mean(bySet.toSpliced(leftOut, 1).map((one) => one.caught - REJECT_COST * one.rejected)),
      );
      return worths.indexOf(Math.max(...worths));
    });
    const unseen = chosen.map((choice, leftOut) => results[choice][leftOut]);
    const meanOf = (some, key) => mean(some.map((one) => one[key]));
    const range = (values, format) => [Math.min(...values), Math.max(...values)].map(format).join(' to ');
    losses.push(meanOf(results[0], 'caught') - meanOf(unseen, 'caught'));
    table.push([
      name,
      String(value),
      range(
        chosen.map((choice) => FACTORS[choice] * value),
        (one) => Number(one.toPrecision(3)),
      ),
      formatPercent(meanOf(unseen, 'caught')),
      formatPercent(meanOf(unseen, 'rejected')),
      range(
        results.map((bySet) => meanOf(bySet, 'caught')),
        formatPercent,
      ),
    ]);
  }
  return {
    table,
    targets: [
      atMost('catches lost on a set that was left out, at worst', Math.max(...losses), 0.03, formatPercent),
    ],
  };
}
