import type { FrameSet } from '../../imaging/frame.js';
import { createGrid, indexAt, valueAt } from '../../imaging/grid.js';
import { seededRandom } from '../../simulator/random.js';
import { findSuspects } from '../calibration/suspects.js';
import { learnFrameLimits } from '../frame-checks/learn-limits.js';
import { checkFrame } from '../frame-checks/limits.js';
import { meanHues, type FrameStatistics } from '../frame-checks/statistics.js';
import type { Measurement, Model } from '../model.js';
import { sitesIn, type Painter } from '../painted/sites.js';
import type { Channel } from '../plan.js';
import { inspectedMean } from '../roi/area.js';
import { findNarrowPart } from '../roi/narrow-parts.js';
import { Scanner, type Scan } from '../scanner.js';
import { fitGaussian } from '../statistics/gaussian.js';
import { spread } from '../statistics/summary.js';
import { FeatureSample } from '../training/feature-sample.js';
import { FOLDS, inspectedIn, type TrainingSet } from '../training/training-set.js';
import type { Design, LayerLearner } from './design.js';
import { gatherPeaks, type FramePeaks } from './peaks.js';
import { layerScores, learnLayers } from './scales.js';

/** A hue's noise, from rounding and compression, even where the sample shows none. */
const MIN_HUE_DEVIATION = 0.002;
/** In a signature's unit; a fifth of what the eye just notices. */
const MIN_CAST_DEVIATION = 0.06;
const SITES = 15;
const MAX_MEASURED_DEFECTS = 100;

/** The model of all frames but some. */
export interface Fold {
  held: number[];
  others: number[];
  measurement: Measurement;
}

interface SuspectRules {
  /** As for `learnLayers`. */
  offsets?: number[];
  /** Whether a frame that stands out with these scores of its layers is defective. */
  isConfirmed?: (layerScores: number[]) => boolean;
}

export interface PaintedTrial {
  kind: string;
  fold: number;
  /** Null if a check of the frame as a whole stopped it. */
  peaks: FramePeaks | null;
}

/** Each block's two hues, less the frame's mean. */
function centredHues({ blocks, mask }: Scan) {
  const hues = createGrid(blocks, 2);
  for (const hue of [0, 1]) {
    const mean = inspectedMean(blocks, 1 + hue, mask);
    for (let y = 0; y < hues.rows; y++) {
      for (let x = 0; x < hues.columns; x++)
        hues.values[indexAt(hues, x, y, hue)] = valueAt(blocks, x, y, 1 + hue) - mean;
    }
  }
  return hues;
}

/** Holds samples of the good frames' features, fits a design to any choice of frames, and tests it on others. */
export class Trainer {
  readonly statistics: FrameStatistics[] = [];
  readonly #set: TrainingSet;
  readonly #base: Measurement;
  readonly #design: Design;
  readonly #hues: FeatureSample | null;
  #samples = new Map<unknown, FeatureSample>();

  constructor(
    { set, base, frameSize }: { set: TrainingSet; base: Measurement } & Pick<Model, 'frameSize'>,
    design: Design,
  ) {
    this.#set = set;
    this.#base = base;
    this.#design = { ...design, channels: [...design.channels], layers: [...design.layers] };
    this.#hues = design.hues ? new FeatureSample(set.all.length) : null;
    const narrow = findNarrowPart({
      ...base,
      frameSize,
      channels: design.channels.map(({ channel }) => channel),
    });
    if (narrow) {
      throw new Error(
        `The area is too narrow to inspect at ${narrow.x},${narrow.y} (${narrow.width}x${narrow.height}). Make it at least ${narrow.neededPx} pixels wide there, or leave that part out.`,
      );
    }
  }

  get layers(): LayerLearner[] {
    return this.#design.layers;
  }

  /** Adds a channel that has been learnt elsewhere, with its one layer. */
  add(channel: Channel, layer: Omit<LayerLearner, 'grid'>): void {
    this.#design.layers.push({ ...layer, grid: this.#design.channels.push({ channel }) - 1 });
  }

  /**
   * Call this first. It judges each frame by a model too plain to learn the defects that some of them may have,
   * and tells the set how far neighbours are alike.
   */
  async findSuspects({ offsets, isConfirmed = () => true }: SuspectRules): Promise<Map<number, string>> {
    const set = this.#set;
    await this.#sample();
    const limits = this.#frameLimits();
    const odd = this.statistics.flatMap((statistics, index) => {
      const failed = checkFrame(statistics, limits);
      return failed ? [[index, failed.reason] as const] : [];
    });
    if (odd.length > 0) return new Map(odd);
    const peaks: FramePeaks[] = [];
    await this.#test('Looking for defects', this.#fit(set.all, true), set.all, peaks);
    const layers = learnLayers(this.layers, peaks, offsets, true);
    const byLayer = peaks.map((own) => layerScores(own, layers));
    set.keepNeighboursTogether(byLayer);
    const suspects = findSuspects(byLayer.map((scores) => Math.max(...scores)));
    return new Map(suspects.filter((index) => isConfirmed(byLayer[index])).map((index) => [index, 'defect']));
  }

  /** The model of all frames, and each frame's peaks under a model that had not seen it. */
  async crossValidate(): Promise<{ measurement: Measurement; folds: Fold[]; peaks: FramePeaks[] }> {
    const set = this.#set;
    const peaks: FramePeaks[] = [];
    const folds = Array.from({ length: FOLDS }, (_, fold) => {
      const others = set.all.filter((index) => set.folds[index] !== fold);
      return {
        held: set.all.filter((index) => set.folds[index] === fold),
        others,
        measurement: this.#fit(others),
      };
    });
    for (const [fold, { held, measurement }] of folds.entries())
      await this.#test(`Testing on part ${fold + 1} of ${FOLDS}`, measurement, held, peaks);
    return { measurement: this.#fit(set.all), folds, peaks };
  }

  /** Paints each kind on frames that the folds hold, and measures it by the fold's model. */
  async paint(folds: Omit<Fold, 'others'>[], painters: Record<string, Painter>): Promise<PaintedTrial[]> {
    const trials: PaintedTrial[] = [];
    const limits = this.#frameLimits();
    const random = seededRandom(SITES);
    const perFold = Math.ceil(SITES / folds.filter(({ held }) => held.length > 0).length);
    for (const [fold, { held, measurement }] of folds.entries()) {
      using scanner = new Scanner(measurement);
      for await (const site of sitesIn(this.#set.frames, held, measurement, perFold, random)) {
        for (const [kind, painter] of Object.entries(painters)) {
          const paint = painter(site);
          if (!paint) continue;
          trials.push({ kind, fold, peaks: this.#peaksIfSound(scanner.scan(site.painted(paint)), limits) });
        }
      }
      await this.#set.report('Trying painted defects', fold + 1, folds.length);
    }
    return trials;
  }

  /** The peaks of some of the defective frames, but of none that a check of the whole frame stops. */
  async measureDefects(measurement: Measurement, defects: FrameSet): Promise<FramePeaks[]> {
    const limits = this.#frameLimits();
    using scanner = new Scanner(measurement);
    const peaks: (FramePeaks | null)[] = [];
    for (const index of spread([...defects.names.keys()], MAX_MEASURED_DEFECTS))
      peaks.push(this.#peaksIfSound(scanner.scan(await defects.read(index)), limits));
    return peaks.filter((own) => own !== null);
  }

  #peaksIfSound(scan: Scan, limits: Pick<Model, 'frameLimits' | 'rules'>): FramePeaks | null {
    return scan.extent.blocks === 0 || checkFrame(scan.statistics, limits)
      ? null
      : gatherPeaks(scan, this.layers);
  }

  #frameLimits() {
    return { frameLimits: learnFrameLimits(this.statistics, this.#set.folds), rules: this.#base.rules };
  }

  async #sample(): Promise<void> {
    const learners = this.#design.channels.filter((learner) => learner.fit !== undefined);
    const samples = await this.#set.sample('Learning the texture', this.#base, learners, (scan, index) => {
      this.statistics[index] = scan.statistics;
      this.#hues?.add(index, centredHues(scan), inspectedIn(scan));
    });
    this.#samples = new Map(learners.map((learner, index) => [learner, samples[index]]));
  }

  #fit(indices: number[], rough = false): Measurement {
    const channels = this.#design.channels.map((learner) => {
      const sample = this.#samples.get(learner);
      if (!sample || !learner.fit) return learner.channel;
      const all = sample.points(indices);
      const classes = this.#set.byClass(indices);
      const byClass = classes.length === 1 ? [all] : classes.map((members) => sample.points(members));
      return learner.fit({ dimensions: sample.dimensions, all, byClass, rough });
    });
    const hues = this.#hues ? fitGaussian(this.#hues.points(indices), 2, MIN_HUE_DEVIATION) : undefined;
    const { broad } = this.#design;
    const frameHues = Float32Array.from(indices.flatMap((index) => meanHues(this.statistics[index])));
    const casts = hues && broad && fitGaussian(frameHues, 2, MIN_CAST_DEVIATION);
    return { ...this.#base, channels, hues, broad, casts };
  }

  #test(stage: string, measurement: Measurement, indices: number[], peaks: FramePeaks[]): Promise<void> {
    return this.#set.scan(
      stage,
      measurement,
      indices,
      (scan, at) => (peaks[at] = gatherPeaks(scan, this.layers)),
    );
  }
}
