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

function mix(value: number): number {
  value = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  value = Math.imul(value ^ (value >>> 13), 0xc2b2ae35);
  return (value ^ (value >>> 16)) >>> 0;
}
