import { fromScore, Fusion } from '../../layers/fusion.js';
import type { Layer } from '../../model.js';
import type { Scan } from '../../scanner.js';
import type { CombinedModel, Pooling } from './model.js';

/** A frame's score from those of its layers. The soft maximum is higher where several layers agree. */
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
  override get score(): number {
    return this.#pastLimits().length > 0 ? Infinity : this.peak;
  }

  override pool(layerScores: number[]): number {
    return pool(layerScores, this.model);
  }

  protected override get failingScore(): number {
    return this.model.threshold + (this.model.softMaxOffset ?? 0);
  }

  /** A layer past its limit scores the threshold times its excess. */
  protected override amend(scan: Scan): void {
    const { threshold, minDefectPx } = this.model;
    // Where the frame fails anyway, a wide layer would only blur the defect.
    if (this.peak > threshold && minDefectPx === 0) return;
    for (const layer of this.#pastLimits()) {
      const scale = { knee: layer.limit, kneeScore: threshold, slope: threshold / layer.limit };
      this.peak = Math.max(this.peak, this.raise({ ...layer, ...scale }, scan));
    }
  }

  #pastLimits() {
    return this.model.layers.filter(
      (layer, index): layer is Layer & { limit: number } =>
        fromScore(this.layerScores[index], layer) > (layer.limit ?? Infinity),
    );
  }
}
