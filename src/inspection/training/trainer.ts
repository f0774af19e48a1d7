import { createGrid, indexAt, valueAt } from '../../imaging/grid.js';
import { BROAD } from '../broad.js';
import { gatherPeaks, type FramePeaks } from '../calibration/layer-peaks.js';
import { layerScores, layerValues, learnLayers } from '../calibration/layer-scales.js';
import type { Design, LayerLearner } from '../detectors/detector.js';
import { meanHues, type FrameStatistics } from '../frame-checks/statistics.js';
import type { Measurement } from '../model.js';
import { pool } from '../pooling.js';
import { inspectedMean } from '../roi/area.js';
import type { Scan } from '../scanner.js';
import { fitGaussian } from '../statistics/gaussian.js';
import { FeatureSample } from './feature-sample.js';
import { FOLDS, inspectedIn, type TrainingSet } from './training-set.js';

/** A hue's noise, from rounding and compression, even where the sample shows none. */
const MIN_HUE_DEVIATION = 0.002;
const HUE_LAYER: LayerLearner = { grid: 'hue', feature: 0, offset: 3, zoned: true };
/** In a signature's unit; a fifth of what the eye just notices. */
const MIN_CAST_DEVIATION = 0.06;
const CAST_LAYER: LayerLearner = { grid: 'broad', feature: BROAD.cast, offset: 3, minSpread: 0.5 };
/** In the order of OUTLINE_FAULTS. An edge is found to a pixel or two, and a width to a few. */
const OUTLINE_LAYERS: LayerLearner[] = [
  { grid: 'outline', feature: 0, offset: 1, minSpread: 1.5 },
  { grid: 'outline', feature: 1, offset: 1.5, minSpread: 1.5 },
  { grid: 'outline', feature: 2, offset: 2, minSpread: 3 },
  { grid: 'outline', feature: 3, offset: 3, minSpread: 2 },
  { grid: 'outline', feature: 4, offset: 3, minSpread: 0.04 },
];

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

/** Holds samples of the good frames' features, fits a detector to any choice of frames, and tests it on others. */
export class Trainer {
  readonly statistics: FrameStatistics[] = [];
  readonly #layers: LayerLearner[];
  readonly #hues: FeatureSample | null;
  #samples: FeatureSample[] = [];

  constructor(
    private readonly set: TrainingSet,
    private readonly preprocessing: Measurement,
    private readonly design: Design,
    withHues: boolean,
  ) {
    this.#hues = withHues ? new FeatureSample(set.all.length) : null;
    this.#layers = [...design.layers];
    if (withHues) this.#layers.push(HUE_LAYER);
    if (withHues && design.broad) this.#layers.push(CAST_LAYER);
    if (preprocessing.area.background) this.#layers.push(...OUTLINE_LAYERS);
  }

  /** Call this first. */
  async sample(): Promise<void> {
    const { set, preprocessing, design } = this;
    this.#samples = await set.sample(
      'Learning the texture',
      preprocessing,
      design.channels,
      (scan, index) => {
        this.statistics[index] = scan.statistics;
        this.#hues?.add(index, centredHues(scan), inspectedIn(scan));
      },
    );
  }

  /** Each frame's score under a model too plain to learn the defects that some of them may have. */
  async roughScores(indices: number[]): Promise<Map<number, number>> {
    const peaks: FramePeaks[] = [];
    await this.#test('Looking for defects', this.#fit(indices, true), indices, peaks);
    const layers = this.#scale(indices, peaks, true);
    return new Map(indices.map((index) => [index, pool(layerScores(peaks[index], layers), this.design)]));
  }

  /** The model of all these frames, and their scores under models and scales that had not seen them. */
  async crossValidate(indices: number[]) {
    const peaks: FramePeaks[] = [];
    const splits = Array.from({ length: FOLDS }, (_, fold) => {
      const others = indices.filter((index) => this.set.folds[index] !== fold);
      return {
        held: indices.filter((index) => this.set.folds[index] === fold),
        others,
        measurement: this.#fit(others),
      };
    });
    for (const { held, measurement } of splits)
      await this.#test('Setting the threshold', measurement, held, peaks);
    const folds = splits.map((split) => ({ ...split, layers: this.#scale(split.others, peaks) }));
    const byLayer = indices.map((index) => layerScores(peaks[index], folds[this.set.folds[index]].layers));
    const layers = this.#scale(indices, peaks);
    return {
      measurement: this.#fit(indices),
      layers,
      folds,
      scores: new Map(indices.map((index, rank) => [index, pool(byLayer[rank], this.design)])),
      layerScores: byLayer,
      layerValues: indices.map((index) => layerValues(peaks[index], layers)),
    };
  }

  #fit(indices: number[], rough = false): Measurement {
    const channels = this.design.channels.map((learner, index) => {
      const sample = this.#samples[index];
      const all = sample.points(indices);
      const classes = this.set.byClass(indices);
      const byClass = classes.length === 1 ? [all] : classes.map((members) => sample.points(members));
      return learner.fit({ dimensions: sample.dimensions, all, byClass, rough });
    });
    const hues = this.#hues ? fitGaussian(this.#hues.points(indices), 2, MIN_HUE_DEVIATION) : undefined;
    const { broad } = this.design;
    const frameHues = Float32Array.from(indices.flatMap((index) => meanHues(this.statistics[index])));
    const casts = hues && broad && fitGaussian(frameHues, 2, MIN_CAST_DEVIATION);
    return { ...this.preprocessing, channels, hues, broad, casts };
  }

  #scale(indices: number[], peaks: FramePeaks[], robust = false) {
    const chosen = indices.map((index) => peaks[index]);
    return learnLayers(this.#layers, chosen, robust);
  }

  #test(stage: string, measurement: Measurement, indices: number[], peaks: FramePeaks[]): Promise<void> {
    return this.set.scan(
      stage,
      measurement,
      indices,
      (scan, at) => (peaks[at] = gatherPeaks(scan, this.#layers)),
    );
  }
}
