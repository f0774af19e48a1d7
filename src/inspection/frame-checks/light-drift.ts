import type { Model } from '../model.js';
import type { Inspection } from '../result.js';
import { shadeExcess } from './limits.js';

/** The estimate follows about this many parts. */
const TREND_PARTS = 10;

/** Follows a light that changes slowly, so that only a sudden step between parts counts as a wrong shade. */
export class LightDrift {
  /** Relative to the light in training. */
  light = 1;

  constructor(private readonly model: Pick<Model, 'frameLimits' | 'baseline'>) {}

  observe({ verdict, measures }: Inspection): void {
    if (!measures || verdict === 'error') return;
    const { frameLimits, baseline } = this.model;
    const level = 255 * measures.brightness;
    // A wrong shade moves nothing, however long it lasts. The shade of the training does, as after a new lamp.
    if (Math.min(shadeExcess(level / this.light, frameLimits), shadeExcess(level, frameLimits)) > 1) return;
    // Only what the parts' own variation does not explain is put down to the light.
    const own = Math.min(Math.max(measures.brightness, baseline.brightness.low), baseline.brightness.high);
    this.light *= (measures.brightness / own / this.light) ** (1 / TREND_PARTS);
  }
}
