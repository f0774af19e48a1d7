import { createGrid, indexAt, shapeOver, type Grid } from '../../imaging/grid.js';
import { seededRandom } from '../../simulator/random.js';
import { instructionSets } from '../extractor.js';
import type { Convolution } from '../plan.js';
import { networkAddon, type Network } from './addon.js';
import { OUTPUT_PX, initialWeights, LAYERS, OUTPUTS, spansOf } from './architecture.js';
import { Examples, type Place } from './examples.js';
import { lossGradient } from './loss.js';
import { Optimiser } from './optimiser.js';
import type { DefectPatch, Patch } from './patches.js';

const CROPS_PER_STEP = 32;
const WARM_UP_FRACTION = 0.05;
const MINING_ROUNDS = 9;
const HARD_PLACES_PER_PATCH = 4;
/** A crop with less gradient than this is learnt from only now and then, and counts for more when it is. */
const EASY_GRADIENT = 0.8;
/** Until then, the network finds too little to say what is faint. */
const ADAPTING_FROM = 0.1;
const STEPS_PER_REPORT = 25;

export interface Net {
  layers: Convolution[];
  weights: Float32Array;
}

export interface Lesson {
  good: Patch[];
  defects: DefectPatch[];
  /** Of the good material. */
  grain: number;
  steps: number;
  seed: number;
  /** A network to go on from, and the fraction of the usual learning rate to do so with. */
  start?: Net & { pace: number };
}

export function openNetwork({ layers, weights }: Net): Network & Disposable {
  const network = new (networkAddon().Network)(layers, instructionSets()[0]);
  network.setWeights(weights);
  return Object.assign(network, { [Symbol.dispose]: () => network.close() });
}

/** The network's logit for each cell of a patch. */
function logitsOf(network: Network, { contrast, grain }: Patch, usualGrain: number): Grid {
  const logits = createGrid(shapeOver({ width: contrast.columns, height: contrast.rows }, OUTPUT_PX));
  const output = new Float32Array(logits.values.length * OUTPUTS);
  network.forward(contrast, 1 / Math.sqrt(grain * usualGrain), output);
  for (let cell = 0; cell < logits.values.length; cell++) logits.values[cell] = output[cell * OUTPUTS];
  return logits;
}

/** The places in a patch that the network scores highest, no two of them neighbours. */
export function hardestPlaces(network: Network, patch: Patch, grain: number, count: number) {
  const logits = logitsOf(network, patch, grain);
  const { columns, rows, values } = logits;
  return Array.from({ length: count }, (): Place & { logit: number } => {
    let best = 0;
    for (let cell = 1; cell < values.length; cell++) if (values[cell] > values[best]) best = cell;
    const [x, y, logit] = [best % columns, Math.floor(best / columns), values[best]];
    for (let row = Math.max(y - 1, 0); row <= Math.min(y + 1, rows - 1); row++)
      values.fill(
        -Infinity,
        indexAt(logits, Math.max(x - 1, 0), row),
        indexAt(logits, Math.min(x + 2, columns), row),
      );
    return { patch, x: (x + 0.5) * OUTPUT_PX, y: (y + 0.5) * OUTPUT_PX, logit };
  });
}

/** `onStep` is awaited every few steps, so that a caller can show progress or break off. */
export async function trainNetwork(
  { good, defects, grain, steps, seed, start }: Lesson,
  onStep?: (done: number) => Promise<void>,
): Promise<Net> {
  const random = seededRandom(seed);
  const layers = start?.layers ?? LAYERS;
  const weights = start?.weights.slice() ?? initialWeights(layers, random);
  const optimiser = new Optimiser(weights, spansOf(layers));
  const examples = new Examples(good, defects, grain, random);
  const [output, byOutput] = [0, 1].map(() => new Float32Array(examples.cover.length * OUTPUTS));
  const byWeight = new Float32Array(weights.length);
  using network = openNetwork({ layers, weights });
  for (let step = 0; step < steps; step++) {
    if ((step > 0 || start) && step % Math.ceil(steps / MINING_ROUNDS) === 0)
      examples.hard = good
        .flatMap((patch) => hardestPlaces(network, patch, grain, HARD_PLACES_PER_PATCH))
        .sort((a, b) => b.logit - a.logit);
    byWeight.fill(0);
    for (let crop = 0; crop < CROPS_PER_STEP; crop++) {
      examples.next();
      network.forward(examples.crop, examples.gain, output);
      if (examples.isPainted && step > ADAPTING_FROM * steps)
        examples.painter.adapt(examples.cover.some((cover, cell) => cover > 0 && output[cell * OUTPUTS] > 0));
      const chance = Math.min(lossGradient(output, examples, byOutput) / EASY_GRADIENT, 1);
      if (!(random() < chance)) continue;
      for (let at = 0; at < byOutput.length; at += OUTPUTS) byOutput[at] /= chance;
      network.backward(byOutput, byWeight);
    }
    const done = (step + 1) / (steps + 1);
    const pace = Math.min(done / WARM_UP_FRACTION, (1 - done) / (1 - WARM_UP_FRACTION));
    optimiser.step(byWeight, pace * (start?.pace ?? 1));
    network.setWeights(weights);
    if ((steps - step - 1) % STEPS_PER_REPORT === 0) await onStep?.(step + 1);
  }
  return { layers, weights };
}
