import type { Frame } from '../imaging/frame.js';
import type { ScoreMap } from '../imaging/grid.js';
import { judgeLook, measuresOf, type LookFault } from './frame-checks/limits.js';
import { inspectedMean } from './roi/area.js';
import { findDefects } from './regions/defects.js';
import type { ExtractorOptions } from './extractor.js';
import { Fusion } from './fusion.js';
import type { FrameSize, Model } from './model.js';
import type { FrameFault, FrameMeasures, Inspection } from './result.js';
import { leastSidePx, Scanner, type Scan } from './scanner.js';
import { peak } from './statistics/summary.js';

/** A texture this little off, with a defect this far over the threshold, is off because of that defect. */
const MILD_EXCESS = 2;
const GLARING_FACTOR = 10;

export function fitsModel({ width, height }: FrameSize, { frameSize, plan }: Model): boolean {
  return frameSize
    ? width === frameSize.width && height === frameSize.height
    : Math.min(width, height) >= leastSidePx(plan.channels);
}

/** The one way from a frame to a verdict: for files, replay and the live station alike. */
export class Inspector {
  readonly #model: Model;
  readonly #scanner: Scanner;
  readonly #fusion: Fusion;

  constructor(model: Model, options?: ExtractorOptions) {
    this.#model = model;
    this.#scanner = new Scanner(model, options);
    this.#fusion = new Fusion(model.layers);
  }

  inspect(frame: Frame): Inspection {
    const { threshold, appearance } = this.#model;
    if (!fitsModel(frame, this.#model)) return this.#unscored('wrong_size');
    const scan = this.#scanner.scan(frame);
    const measures = measuresOf(scan.look);
    if (scan.extent.blocks === 0) return this.#unscored(this.#whyEmpty(scan), measures);
    const map = this.#fusion.fuse(scan, frame);
    const highest = this.#fusion.peak;
    const fault = judgeLook(scan.look, appearance);
    const found = () => ({
      threshold,
      measures,
      map,
      ...findDefects(map, this.#fusion.sharpValues, frame, this.#model),
    });
    if (fault) {
      const explained =
        fault.reason === 'wrong_material' &&
        fault.excess < MILD_EXCESS &&
        highest > GLARING_FACTOR * threshold;
      const local = explained ? found() : null;
      if (local?.defectCount) return { verdict: 'reject', reason: 'defect', score: highest, ...local };
      return this.#filledBy(fault, Math.max(highest, threshold * fault.excess), frame, map, measures);
    }
    if (!Number.isFinite(highest)) return this.#unscored('score_not_finite', measures);
    // Even the best material scores above zero wherever a window fits inside it.
    if (highest === 0) return this.#unscored('too_little_material', measures);

    const outcome = highest > threshold ? found() : { threshold, measures, map, defects: [], defectCount: 0 };
    if (outcome.defectCount > 0)
      return { verdict: 'reject', reason: 'defect', score: outcome.defects[0].score, ...outcome };
    return {
      verdict: 'pass',
      reason: 'ok',
      score: highest > threshold ? peak(map.values) : highest,
      ...outcome,
    };
  }

  close(): void {
    this.#scanner.close();
  }

  /** With no material found, the background tells an empty belt from a failed or blinding light. */
  #whyEmpty({ blocks }: Scan): FrameFault {
    const usual = this.#model.area.background?.level ?? 0;
    const level = inspectedMean(blocks, 0, null);
    if (level < usual / 3) return 'dark';
    return level > Math.max(1.3 * usual, 245) ? 'blinded' : 'too_little_material';
  }

  #filledBy(
    { reason }: LookFault,
    score: number,
    { width, height }: Frame,
    map: ScoreMap,
    measures: FrameMeasures,
  ): Inspection {
    const found = { reason, score, threshold: this.#model.threshold, measures, map };
    if (reason !== 'wrong_material') return { verdict: 'error', ...found, defects: [], defectCount: 0 };
    return {
      verdict: 'reject',
      ...found,
      defects: [{ kind: 'area', x: 0, y: 0, width, height, score }],
      defectCount: 1,
    };
  }

  #unscored(reason: FrameFault, measures: FrameMeasures | null = null): Inspection {
    const { threshold } = this.#model;
    return {
      verdict: 'error',
      reason,
      score: null,
      threshold,
      defects: [],
      defectCount: 0,
      measures,
      map: null,
    };
  }
}
