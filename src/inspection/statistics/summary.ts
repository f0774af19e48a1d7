export function mean(values: ArrayLike<number>): number {
  let sum = 0;
  for (let i = 0; i < values.length; i++) sum += values[i];
  return sum / values.length;
}

/** The largest value, or NaN if there is one among them. */
export function peak(values: ArrayLike<number>): number {
  let highest = -Infinity;
  for (let i = 0; i < values.length; i++) {
    if (!(values[i] <= highest)) {
      highest = values[i];
      if (Number.isNaN(highest)) break;
    }
  }
  return highest;
}

/** Interpolates between the nearest ranks; `fraction` runs from 0 to 1. */
export function quantile(values: ArrayLike<number>, fraction: number): number {
  const sorted = Float64Array.from(values).sort();
  const rank = fraction * (sorted.length - 1);
  const below = sorted[Math.floor(rank)];
  const above = sorted[Math.ceil(rank)];
  return below === above ? below : below + (rank % 1) * (above - below);
}

export function median(values: ArrayLike<number>): number {
  return quantile(values, 0.5);
}
