import type { Model } from './model.js';

export type Pooling = Pick<Model, 'softMaxOffset' | 'knownDefects'>;

export function weightedScore(
  layerScores: number[],
  { weights, cap, base }: NonNullable<Model['knownDefects']>,
): number {
  return layerScores.reduce((sum, score, index) => sum + weights[index] * Math.min(score, cap), base);
}

/** A frame's score from those of its layers. The soft maximum is higher where several layers agree. */
export function pool(layerScores: number[], { softMaxOffset, knownDefects }: Pooling): number {
  const highest = Math.max(...layerScores);
  if (softMaxOffset === undefined) return highest;
  const sum = layerScores.reduce((total, score) => total + Math.exp(score - highest), 0);
  const softMax = highest + Math.log(sum) - softMaxOffset;
  return knownDefects ? Math.max(softMax, weightedScore(layerScores, knownDefects)) : softMax;
}
