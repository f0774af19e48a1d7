import { Fusion } from '../../layers/fusion.js';
import type { CombinedModel, Pooling } from './model.js';

/**
 * A frame's score from those of its layers. The soft maximum is higher where several layers agree. Stored recipes and
 * their migration depend on this, so it never changes.
 */
export function pool(layerScores: number[], { softMaxOffset, knownDefects }: Pooling): number {
  const highest = Math.max(...layerScores);
  if (softMaxOffset === undefined) return highest;
  const sum = layerScores.reduce((total, score) => total + Math.exp(score - highest), 0);
  const softMax = highest + Math.log(sum) - softMaxOffset;
  if (!knownDefects) return softMax;
  const { weights, cap, base } = knownDefects;
  return Math.max(
    softMax,
    layerScores.reduce((total, score, i) => total + weights[i] * Math.min(score, cap), base),
  );
}

export class CombinedFusion extends Fusion<CombinedModel> {
  override pool(layerScores: number[]): number {
    return pool(layerScores, this.model);
  }

  protected override get failingScore(): number {
    return this.model.threshold + (this.model.softMaxOffset ?? 0);
  }
}
