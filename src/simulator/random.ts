/** Gives numbers from 0 up to, but not including, 1. */
export type Random = () => number;

/** A counter through a 32-bit mixer, so neighbouring seeds give unrelated numbers. */
export function seededRandom(seed: number): Random {
  let counter = mix(seed);
  return () => mix((counter = (counter + 0x9e3779b9) | 0)) / 2 ** 32;
}

export function between(random: Random, low: number, high: number): number {
  return low + (high - low) * random();
}

/** As likely in each octave. */
export function logBetween(random: Random, low: number, high: number): number {
  return low * (high / low) ** random();
}

/** With a mean of 0 and a standard deviation of 1. */
export function normal(random: Random): number {
  return Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
}

export function pick<Item>(random: Random, items: readonly Item[]): Item {
  return items[Math.floor(random() * items.length)];
}

function mix(value: number): number {
  value = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  value = Math.imul(value ^ (value >>> 13), 0xc2b2ae35);
  return (value ^ (value >>> 16)) >>> 0;
}
