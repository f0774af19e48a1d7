import type { Frame } from '../../imaging/frame.js';
import { mean, median, spread } from '../statistics/summary.js';
import { CueReader, stepOf } from './cues.js';
import { CUES, type Belt, type Cue } from './model.js';

const STEPS = 64;
const ROUNDS = 6;
/** A sum of says of 1 stands for odds of about 20 to 1. */
const STEEPNESS = 1.5;
/** Between belt and material, the say then changes its sign a third of the way from the belt. Parts vary more than belts. */
const GAP_POWER = 0.63;
const DAMPING = 0.1;
/** A frame's light is known only roughly. */
const LIGHT_ERRORS = [0.92, 0.96, 1, 1.04, 1.08];
/** A step with less than this share of the examples says nothing of its own. */
const MIN_SHARE = 0.002;
/** The simplest set of cues is taken that mistakes no more of the pixels than this. */
const GOOD_ERROR = 0.02;
export const TEXTURE_CUES = CUES.slice(1);
const CUE_SETS: (readonly Cue[])[] = [
  ['level'],
  ['level', 'red', 'green'],
  ['meanLevel', 'red', 'green'],
  TEXTURE_CUES,
];
const MAX_EXAMPLES_PER_FRAME = 1000;

/** Pixels of the belt, and pixels of material. */
export class BeltExamples {
  readonly belt: Float32Array[] = [];
  readonly material: Float32Array[] = [];

  /** `places` has x and y for each, and `light` is that of the frame. */
  add(kind: 'belt' | 'material', frame: Frame, places: [number, number][], light = 1): void {
    const readers = LIGHT_ERRORS.map((error) => new CueReader(frame, CUES, error * light));
    spread(places, MAX_EXAMPLES_PER_FRAME).forEach(([x, y], index) =>
      this[kind].push(readers[index % readers.length].read(x, y).slice()),
    );
  }
}

/** Gives the steps that have no value one between those of their neighbours. */
function bridged(table: number[]): number[] {
  const known = [...table.keys()].filter((step) => !Number.isNaN(table[step]));
  return table.map((_, step) => {
    const after = known.find((other) => other >= step) ?? known[known.length - 1];
    const before = known.findLast((other) => other <= step) ?? after;
    const [belt, material] = table[before] < table[after] ? [before, after] : [after, before];
    const value =
      table[belt] +
      (table[material] - table[belt]) * Math.abs((step - belt) / (material - belt || 1)) ** GAP_POWER;
    return Number(value.toFixed(2)) + 0;
  });
}

/** An additive logistic model, by backfitting. Both kinds weigh the same, however many examples each has. */
export function fitSays({ belt, material }: BeltExamples, cues: readonly Cue[]) {
  const examples = [...belt, ...material];
  const targetOf = (example: number) => (example < belt.length ? -1 : 1);
  const weightOf = (example: number) => 0.5 / (example < belt.length ? belt.length : material.length);
  const sums = new Float64Array(examples.length);
  const tables = cues.map(() => Array<number>(STEPS).fill(0));
  const steps = cues.map((cue) =>
    Uint8Array.from(examples, (values) => stepOf(values[CUES.indexOf(cue)], STEPS)),
  );
  // One cue alone says no more than is needed, so that an edge pixel's say tells how much of it is covered.
  const maxSay = cues.length > 1 ? 2 : 1;
  for (let round = 0; round < ROUNDS; round++) {
    steps.forEach((own, index) => {
      const [slopes, curvatures, shares] = [0, 1, 2].map(() => new Float64Array(STEPS));
      own.forEach((step, example) => {
        const expected = Math.tanh(STEEPNESS * sums[example]);
        slopes[step] += weightOf(example) * (targetOf(example) - expected);
        curvatures[step] += weightOf(example) * (STEEPNESS * (1 - expected ** 2) + DAMPING);
        shares[step] += weightOf(example);
      });
      const before = tables[index];
      const moved = (say: number, step: number) =>
        Math.min(Math.max(say + slopes[step] / curvatures[step], -maxSay), maxSay);
      tables[index] = bridged(before.map((say, step) => (shares[step] < MIN_SHARE ? NaN : moved(say, step))));
      own.forEach((step, example) => (sums[example] += tables[index][step] - before[step]));
    });
  }
  return {
    says: Object.fromEntries(cues.map((cue, index) => [cue, tables[index]])),
    error: sums.reduce(
      (error, sum, example) => error + (sum * targetOf(example) > 0 ? 0 : weightOf(example)),
      0,
    ),
  };
}

/** `beltShare` is how much of a good frame is belt. */
export function learnBelt(examples: BeltExamples, beltShare: number): Belt {
  let best = fitSays(examples, CUE_SETS[0]);
  for (const cues of CUE_SETS.slice(1)) {
    if (best.error <= GOOD_ERROR) break;
    const other = fitSays(examples, cues);
    if (other.error < best.error / 1.5) best = other;
  }
  const [onBelt, onMaterial] = [examples.belt, examples.material].map((some) =>
    some.map(([level]) => 255 * level),
  );
  const level = median(onBelt);
  const darkerShare = mean(onMaterial.map((own) => Number(own < level)));
  return { says: best.says, biasPx: 0, level, rank: beltShare / 2 + (1 - beltShare) * darkerShare };
}
