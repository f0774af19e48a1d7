import quickselect from 'quickselect';

/** The fractional parts of its multiples lie evenly, and fall in step with nothing. */
export const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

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

/** Interpolates between the nearest ranks; `fraction` runs from 0 to 1. NaN ranks highest. */
export function quantile(values: ArrayLike<number>, fraction: number): number {
  const numbers = Float64Array.from(values);
  let count = 0;
  for (const value of numbers) if (!Number.isNaN(value)) numbers[count++] = value;
  const rank = fraction * (values.length - 1);
  if (count === 0 || rank > count - 1) return NaN;
  // Its types name only plain arrays.
  quickselect(numbers as unknown as number[], Math.floor(rank), 0, count - 1);
  const below = numbers[Math.floor(rank)];
  if (rank % 1 === 0) return below;
  let above = Infinity;
  for (let i = Math.ceil(rank); i < count; i++) if (numbers[i] < above) above = numbers[i];
  return below === above ? below : below + (rank % 1) * (above - below);
}

export function median(values: ArrayLike<number>): number {
  return quantile(values, 0.5);
}

/** Up to `count` of the items, spread evenly through them. */
export function spread<Item>(items: Item[], count: number): Item[] {
  if (items.length <= count) return items;
  return Array.from({ length: count }, (_, rank) => items[Math.floor((rank * items.length) / count)]);
}
