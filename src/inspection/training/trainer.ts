import type { Look } from '../frame-checks/limits.js';
import { inspectedMean } from '../roi/area.js';
import type { Design, Detector, LayerLearner } from '../detectors/detector.js';
import type { Layer } from '../fusion.js';
import type { Measurement } from '../model.js';
import type { FilterOperator } from '../plan.js';
import type { Scan } from '../scanner.js';
import { fitGaussian } from '../statistics/gaussian.js';
import { covarianceProbes, eigenfilters } from './eigenfilters.js';
import { gatherEvidence, type FrameEvidence } from '../calibration/layer-peaks.js';
import { FeatureSample } from './feature-sample.js';
import { frameScore, learnLayers } from '../calibration/layer-scales.js';
import { FOLDS, inspectedIn, withChannels, type Lesson } from './training-set.js';
import type { TrainingOptions } from './options.js';

/** A hue's noise, from rounding and compression, even where the sample shows none. */
const LEAST_HUE_DEVIATION = 0.002;
const HUE_LAYER: LayerLearner = { grid: 'hue', feature: 0, handicap: 3, zoned: true };
/** In the order of OUTLINE_FAULTS. An edge is found to a pixel or two, and a width to a few. */
const OUTLINE_LAYERS: LayerLearner[] = [
  { grid: 'outline', feature: 0, handicap: 1, leastSpread: 1.5 },
  { grid: 'outline', feature: 1, handicap: 1, leastSpread: 1.5 },
  { grid: 'outline', feature: 2, handicap: 2, leastSpread: 3 },
];

async function learnEigenfilters(
  lesson: Lesson,
  setting: Measurement,
  levels: number[],
): Promise<FilterOperator[]> {
  const probes = covarianceProbes();
  const channels = levels.flatMap((level) => {
    const cellPx = Math.max(8 >> level, 2);
    return probes.map((operator) => ({ channel: { operator, level, windowPx: cellPx, stepPx: cellPx } }));
  });
  const samples = await lesson.sample('Learning the filters', setting, channels);
  const energies = samples.map((sample) => fitGaussian(sample.points(), sample.dimensions).mean);
  return levels.map((_, index) =>
    eigenfilters(energies.slice(index * probes.length, (index + 1) * probes.length)),
  );
}

function sampleHues(sample: FeatureSample, scan: Scan, index: number): void {
  const { blocks, mask } = scan;
  const means = [0, 1, 2].map((feature) => inspectedMean(blocks, feature, mask));
  const centred = blocks.values.map((value, i) => value - means[Math.floor(i / blocks.columns) % 3]);
  const values = centred.filter((_, i) => Math.floor(i / blocks.columns) % 3 > 0);
  sample.add(index, { ...blocks, features: 2, values }, inspectedIn(scan));
}

/** Holds samples of the good frames' features, fits a detector to any choice of frames, and tries it on others. */
export class Student {
  readonly #layers: LayerLearner[];

  private constructor(
    private readonly lesson: Lesson,
    private readonly setting: Measurement,
    private readonly design: Design,
    private readonly samples: FeatureSample[],
    private readonly hues: FeatureSample | null,
    readonly looks: Look[],
  ) {
    this.#layers = [
      ...design.layers,
      ...(hues ? [HUE_LAYER] : []),
      ...(setting.area.background ? OUTLINE_LAYERS : []),
    ];
  }

  static async study(
    lesson: Lesson,
    setting: Measurement,
    detector: Detector,
    options: TrainingOptions,
  ): Promise<Student> {
    const design = await detector.design(options, (levels) => learnEigenfilters(lesson, setting, levels));
    const hues =
      detector.colour && setting.plan.correction.colour ? new FeatureSample(lesson.all.length) : null;
    const looks: Look[] = [];
    const samples = await lesson.sample('Learning the texture', setting, design.channels, (scan, index) => {
      looks[index] = scan.look;
      if (hues) sampleHues(hues, scan, index);
    });
    return new Student(lesson, setting, design, samples, hues, looks);
  }

  /** Each frame's score under a model too plain to learn the defects that some of them may have. */
  async roughScores(indices: number[]): Promise<Map<number, number>> {
    const evidence = await this.#try('Looking for defects', this.#fit(indices, true), indices);
    const layers = learnLayers(this.#layers, [...evidence.values()], true);
    return new Map([...evidence].map(([index, frame]) => [index, frameScore(frame, layers)]));
  }

  /** The model of all these frames, and their scores under models and scales that had not seen them. */
  async examine(
    indices: number[],
  ): Promise<{ measurement: Measurement; layers: Layer[]; scores: Map<number, number> }> {
    const { lesson } = this;
    const evidence: FrameEvidence[] = [];
    const folds = Array.from({ length: FOLDS }, (_, fold) => ({
      held: indices.filter((index) => lesson.folds[index] === fold),
      others: lesson.apartFrom(fold, indices),
    }));
    for (const { held, others } of folds) {
      for (const [index, frame] of await this.#try('Setting the threshold', this.#fit(others), held))
        evidence[index] = frame;
    }
    const layersOf = (chosen: number[]) =>
      learnLayers(
        this.#layers,
        chosen.map((index) => evidence[index]),
      );
    const scores: number[] = [];
    for (const { held, others } of folds) {
      const layers = layersOf(others);
      for (const index of held) scores[index] = frameScore(evidence[index], layers);
    }
    return {
      measurement: this.#fit(indices),
      layers: layersOf(indices),
      scores: new Map(indices.map((index) => [index, scores[index]])),
    };
  }

  #fit(indices: number[], rough = false): Measurement {
    const channels = this.design.channels.map((learner, index) => {
      const sample = this.samples[index];
      const all = sample.points(indices);
      const classes = this.lesson.byClass(indices);
      const byClass = classes.length === 1 ? [all] : classes.map((members) => sample.points(members));
      return learner.fit({ dimensions: sample.dimensions, all, byClass, rough });
    });
    const hues = this.hues ? fitGaussian(this.hues.points(indices), 2, LEAST_HUE_DEVIATION) : undefined;
    return { ...withChannels(this.setting, channels), hues };
  }

  async #try(
    stage: string,
    measurement: Measurement,
    indices: number[],
  ): Promise<Map<number, FrameEvidence>> {
    const evidence = new Map<number, FrameEvidence>();
    await this.lesson.scan(stage, measurement, indices, (scan, index) => {
      evidence.set(index, gatherEvidence(scan, this.#layers));
    });
    return evidence;
  }
}
