import jStat from 'jstat';

/** The natural logarithm of P(X > x). jstat's own tail is 0 from 1e-17 down. */
export function logChiSquareTail(x: number, degrees: number): number {
  const shape = degrees / 2;
  const half = x / 2;
  if (half < shape + 1) return Math.log1p(-jStat.lowRegGamma(shape, half));
  // Legendre's continued fraction for the upper incomplete gamma function, from its deep end.
  let fraction = 0;
  for (let n = 200; n >= 1; n--) fraction = (n * (n - shape)) / (half + 2 * n + 1 - shape - fraction);
  return shape * Math.log(half) - half - jStat.gammaln(shape) - Math.log(half + 1 - shape - fraction);
}

/** The value that a chi-square variable exceeds with probability `tail`, down to 1e-300. */
export function chiSquareThreshold(tail: number, degrees: number): number {
  if (!(tail >= 1e-300 && tail < 1))
    throw new RangeError(`Expected a tail from 1e-300 to below 1, received ${tail}.`);
  const target = Math.log(tail);
  let [low, high] = [0, 4 * (degrees - target)];
  for (let halving = 0; halving < 64; halving++) {
    const middle = (low + high) / 2;
    if (logChiSquareTail(middle, degrees) > target) low = middle;
    else high = middle;
  }
  return high;
}
