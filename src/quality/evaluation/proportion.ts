import jStat from 'jstat';

const TAIL = 0.025;

export interface Proportion {
  count: number;
  total: number;
  rate: number;
  /** The exact (Clopper-Pearson) 95% confidence interval of the rate. */
  ci95: [low: number, high: number];
}

export function proportion(count: number, total: number): Proportion {
  const low = count === 0 ? 0 : jStat.beta.inv(TAIL, count, total - count + 1);
  const high = count === total ? 1 : jStat.beta.inv(1 - TAIL, count + 1, total - count);
  return { count, total, rate: count / total, ci95: [low, high] };
}
