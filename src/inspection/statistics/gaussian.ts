import { CholeskyDecomposition, inverse, Matrix } from 'ml-matrix';
import type { Density } from '../plan.js';

/** Added to each variance, as a fraction of it, so that features which move together stay invertible. */
const REGULARISATION = 1e-6;

/** Fits a Gaussian to vectors that lie one after another in `points`. No feature varies by less than `minDeviation`. */
export function fitGaussian(points: Float32Array, dimensions: number, minDeviation = 1e-12): Density {
  const count = points.length / dimensions;
  const mean = new Float64Array(dimensions);
  for (let at = 0; at < points.length; at += dimensions) {
    for (let i = 0; i < dimensions; i++) mean[i] += points[at + i] / count;
  }
  const products = new Float64Array(dimensions * dimensions);
  for (let at = 0; at < points.length; at += dimensions) {
    for (let i = 0; i < dimensions; i++) {
      const centred = points[at + i] - mean[i];
      for (let j = 0; j <= i; j++) products[i * dimensions + j] += centred * (points[at + j] - mean[j]);
    }
  }
  const covariance = new Matrix(dimensions, dimensions);
  for (let i = 0; i < dimensions; i++) {
    for (let j = 0; j <= i; j++) {
      const value = products[i * dimensions + j] / (count - 1);
      covariance.set(i, j, value).set(j, i, value);
    }
    covariance.set(
      i,
      i,
      covariance.get(i, i) * (1 + REGULARISATION) + (REGULARISATION * mean[i]) ** 2 + minDeviation ** 2,
    );
  }
  const cholesky = new CholeskyDecomposition(covariance);
  if (!cholesky.isPositiveDefinite())
    throw new Error('The training images have too little texture to learn from.');
  const whitening = inverse(cholesky.lowerTriangularMatrix).to2DArray();
  return { mean: [...mean], whitening: whitening.flatMap((row, i) => row.slice(0, i + 1)) };
}

export function whiten(points: Float32Array, { mean, whitening }: Density): Float32Array {
  const whitened = new Float32Array(points.length);
  for (let at = 0; at < points.length; at += mean.length) {
    for (let i = 0, weight = 0; i < mean.length; i++) {
      let sum = 0;
      for (let j = 0; j <= i; j++) sum += whitening[weight++] * (points[at + j] - mean[j]);
      whitened[at + i] = sum;
    }
  }
  return whitened;
}

/** The logarithm of the covariance's determinant. */
export function logVolume({ mean, whitening }: Density): number {
  return mean.reduce((sum, _, i) => sum - 2 * Math.log(whitening[(i * (i + 3)) / 2]), 0);
}
