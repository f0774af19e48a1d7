import { normal, type Random } from '../../simulator/random.js';
import type { Convolution } from '../plan.js';

/** A pixel's contrast, and whether it is inspected. */
const INPUTS = 2;
/** The addon works on eight outputs at a time. Only the first of the last layer is used. */
export const OUTPUTS = 8;
/** The side of the square of pixels that one output stands for. */
export const OUTPUT_PX = 8;

export const LAYERS: Convolution[] = [
  { side: 4, stride: 2, dilation: 1, outputs: 8 },
  { side: 3, stride: 2, dilation: 1, outputs: 16 },
  { side: 3, stride: 2, dilation: 1, outputs: 24 },
  { side: 3, stride: 1, dilation: 1, outputs: 24 },
  { side: 3, stride: 1, dilation: 2, outputs: 24 },
  { side: 1, stride: 1, dilation: 1, outputs: OUTPUTS },
];

/** Where a layer's numbers lie among all: `terms` rows of `outputs` weights from `first` on, then a row of biases. */
export interface LayerSpan {
  first: number;
  terms: number;
  outputs: number;
  /** Where its middle tap starts, if the layer keeps the shape of its input. */
  middleTap?: number;
}

export function spansOf(layers: Convolution[]): LayerSpan[] {
  let [first, inputs] = [0, INPUTS];
  return layers.map(({ side, stride, outputs }) => {
    const terms = side * side * inputs;
    const keepsShape = stride === 1 && inputs === outputs;
    const middleTap = keepsShape ? first + ((terms - inputs) / 2) * outputs : undefined;
    const span = { first, terms, outputs, middleTap };
    first += (terms + 1) * outputs;
    inputs = outputs;
    return span;
  });
}

/** Adds the identity to each layer that keeps its shape. Such a layer is residual, at no cost. */
export function addIdentity(weights: Float32Array, spans: LayerSpan[], amount: number): void {
  for (const { middleTap, outputs } of spans) {
    for (let i = 0; middleTap !== undefined && i < outputs; i++)
      weights[middleTap + i * (outputs + 1)] += amount;
  }
}

export function initialWeights(layers: Convolution[], random: Random): Float32Array {
  const spans = spansOf(layers);
  const weights = Float32Array.from(
    spans.flatMap(({ terms, outputs, middleTap }, index) => {
      const isQuiet = middleTap !== undefined || index === spans.length - 1;
      const deviation = (isQuiet ? 0.5 : Math.SQRT2) / Math.sqrt(terms);
      return Array.from({ length: (terms + 1) * outputs }, (_, at) =>
        at < terms * outputs ? deviation * normal(random) : 0,
      );
    }),
  );
  addIdentity(weights, spans, 1);
  return weights;
}
