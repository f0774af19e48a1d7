import type { DrawnArea } from '../roi/area.js';
import type { Method } from '../detectors/table.js';
import type { FeatureSet } from '../detectors/eigenfilter/index.js';
import type { ReferenceFrames } from './sensor.js';

export interface TrainingOptions extends ReferenceFrames {
  /** `combined` by default. */
  method?: Method;
  /** The share of good parts that may be rejected; 0.01 by default. */
  falseRejectRate?: number;
  area?: DrawnArea;
  /** False to inspect the whole area even where the good frames show a background. */
  findEdge?: boolean;
  minDefectPx?: number;
  mmPerPx?: number;

  /** For `eigenfilter`. */
  features?: FeatureSet;
  windowPx?: number;
  /** Its paper's threshold, in place of `falseRejectRate`: the chi-square tail for each window. */
  windowTail?: number;
  /** For `eigenfilter` and `anisotropy`. */
  stepPx?: number;
  /** For `anisotropy`. */
  density?: 'gaussian' | 'parzen';
  /** Its paper's two thresholds, in place of `falseRejectRate`: in deviations from good material. */
  sigmas?: { high: number; low: number };
}

const ONLY_FOR: [keyof TrainingOptions, string, Method[]][] = [
  ['features', 'A feature set', ['eigenfilter']],
  ['windowPx', 'A window', ['eigenfilter']],
  ['windowTail', 'A chi-square tail', ['eigenfilter']],
  ['stepPx', 'A step', ['eigenfilter', 'anisotropy']],
  ['density', 'A density', ['anisotropy']],
  ['sigmas', 'A threshold in deviations', ['anisotropy']],
];

/** An option that the method would ignore is a mistake that the user should hear of. */
export function checkOptions(options: TrainingOptions, method: Method): void {
  for (const [key, what, methods] of ONLY_FOR) {
    // The window of anisotropy is fixed, but naming it is no mistake.
    const harmless = key === 'windowPx' && method === 'anisotropy' && options.windowPx === 16;
    if (options[key] !== undefined && !methods.includes(method) && !harmless) {
      throw new Error(
        `${what} can be chosen only with the method ${methods.join(' or ')}, not with ${method}.`,
      );
    }
  }
}
