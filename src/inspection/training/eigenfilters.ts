import { EigenvalueDecomposition, Matrix } from 'ml-matrix';
import type { Measurement } from '../model.js';
import type { FilterOperator } from '../plan.js';
import { fitGaussian } from '../statistics/gaussian.js';
import type { TrainingSet } from './training-set.js';

/*
 * A centre-symmetric 3x3 covariance falls into two blocks: 5x5 for the sums of opposite pixels and the
 * centre, and 4x4 for their differences. Their eigenvectors are the eigenfilters, each exactly symmetric
 * or antisymmetric. The blocks are measured with the filter bank itself, from the energies of the basis
 * filters a and of their sums, since 2 E[ab] = E[(a + b)^2] - E[a^2] - E[b^2].
 */

const PROBE_BANKS = 3;

function pairs(size: number): [number, number][] {
  return Array.from({ length: size }, (_, i) =>
    Array.from({ length: i + 1 }, (_, j): [number, number] => [i, j]),
  ).flat();
}

/** A unit vector in a block's basis, as taps: each tap but the centre stands for two pixels. */
function toTaps(vector: number[]): number[] {
  return vector.map((value, tap) => (tap === 4 ? value : value * Math.SQRT1_2));
}

function probeTaps(size: number, bank: number): number[] {
  const all = pairs(size);
  return Array.from({ length: size }, (_, filter) => {
    const pair = all[(bank * size + filter) % all.length];
    return toTaps(Array.from({ length: size }, (_, tap) => (pair.includes(tap) ? 1 : 0)));
  }).flat();
}

/** Filter banks whose mean energies on good material determine its neighbourhood covariance. */
function covarianceProbes(): FilterOperator[] {
  return Array.from({ length: PROBE_BANKS }, (_, bank) => ({
    kind: 'filters',
    symmetric: probeTaps(5, bank),
    antisymmetric: probeTaps(4, bank),
  }));
}

function blockFilters(size: number, energies: number[]): number[] {
  const covariance = new Matrix(size, size);
  const own = (i: number) => energies[(i * (i + 3)) / 2];
  pairs(size).forEach(([i, j], probe) => {
    const value = i === j ? own(i) : (energies[probe] - own(i) - own(j)) / 2;
    covariance.set(i, j, value).set(j, i, value);
  });
  const { eigenvectorMatrix } = new EigenvalueDecomposition(covariance, { assumeSymmetric: true });
  return eigenvectorMatrix.transpose().to2DArray().reverse().flatMap(toTaps);
}

/** The eigenfilters of each level: in each block, the strongest first. */
export async function learnEigenfilters(set: TrainingSet, preprocessing: Measurement, levels: number[]) {
  const channels = levels.flatMap((level) => {
    const cellPx = Math.max(8 >> level, 2);
    return covarianceProbes().map((operator) => ({
      channel: { operator, level, windowPx: cellPx, stepPx: cellPx },
    }));
  });
  const samples = await set.sample('Learning the filters', preprocessing, channels);
  const energies = samples.map((sample) => fitGaussian(sample.points(), sample.dimensions).mean);
  return levels.map((_, index): FilterOperator => {
    const banks = energies.slice(index * PROBE_BANKS, (index + 1) * PROBE_BANKS);
    const part = (first: number, end: number) => banks.flatMap((bank) => bank.slice(first, end));
    return {
      kind: 'filters',
      symmetric: blockFilters(5, part(0, 5)),
      antisymmetric: blockFilters(4, part(5, 9)),
    };
  });
}
