import { networkAddon } from './addon.js';
import { addIdentity, type LayerSpan } from './architecture.js';

const MOMENTUM = 0.9;
const SQUARES_DECAY = 0.99;
const MATRIX_RATE = 0.04;
const VECTOR_RATE = 0.01;
const WEIGHT_DECAY = 0.3;
/** The polynomial that each round of Newton and Schulz's iteration applies to the singular values. */
const [LINEAR, CUBIC, QUINTIC] = [3.4445, -4.775, 2.0315];
const ROUNDS = 4;

/**
 * Muon for the hidden layers' weights: momentum whose singular values are all brought near 1, so that rare patterns
 * are learnt as fast as common ones. Adam for the biases and the last layer.
 */
export class Optimiser {
  readonly #means: Float32Array;
  readonly #squares: Float32Array;
  readonly #scratch: Float32Array[];
  #steps = 0;

  constructor(
    private readonly weights: Float32Array,
    private readonly spans: LayerSpan[],
  ) {
    this.#means = new Float32Array(weights.length);
    this.#squares = new Float32Array(weights.length);
    this.#scratch = Array.from({ length: 4 }, () => new Float32Array(weights.length));
  }

  /** `pace` scales the learning rates, from 0 to 1. */
  step(gradient: Float32Array, pace: number): void {
    const { weights, spans } = this;
    const means = this.#means;
    this.#steps++;
    for (let at = 0; at < means.length; at++) means[at] += (1 - MOMENTUM) * (gradient[at] - means[at]);
    // The decay draws a residual layer towards the identity, and not towards 0.
    addIdentity(weights, spans, -1);
    for (const span of spans) {
      const biases = span.first + span.terms * span.outputs;
      const isHidden = span !== spans.at(-1);
      if (isHidden) this.#muon(gradient, span, pace * MATRIX_RATE);
      this.#adam(gradient, isHidden ? biases : span.first, biases + span.outputs, pace * VECTOR_RATE);
    }
    addIdentity(weights, spans, 1);
  }

  #adam(gradient: Float32Array, first: number, end: number, rate: number): void {
    const [means, squares] = [this.#means, this.#squares];
    const corrected = (rate * Math.sqrt(1 - SQUARES_DECAY ** this.#steps)) / (1 - MOMENTUM ** this.#steps);
    for (let at = first; at < end; at++) {
      squares[at] += (1 - SQUARES_DECAY) * (gradient[at] * gradient[at] - squares[at]);
      this.weights[at] -= (corrected * means[at]) / (Math.sqrt(squares[at]) + 1e-8);
    }
  }

  #muon(gradient: Float32Array, { first, terms, outputs }: LayerSpan, rate: number): void {
    const addon = networkAddon();
    const { weights } = this;
    const means = this.#means;
    const count = terms * outputs;
    let [update, next] = this.#scratch;
    const [, , gram, factor] = this.#scratch;
    let squares = 1e-30;
    for (let at = 0; at < count; at++) {
      // Nesterov's look ahead.
      update[at] = MOMENTUM * means[first + at] + (1 - MOMENTUM) * gradient[first + at];
      squares += update[at] * update[at];
    }
    const scale = 1 / Math.sqrt(squares);
    for (let at = 0; at < count; at++) update[at] *= scale;
    for (let round = 0; round < ROUNDS; round++) {
      addon.multiply({ rows: outputs, terms, columns: outputs, transposed: true }, update, update, gram);
      addon.multiply({ rows: outputs, terms: outputs, columns: outputs }, gram, gram, factor);
      for (let at = 0; at < outputs * outputs; at++) factor[at] = CUBIC * gram[at] + QUINTIC * factor[at];
      for (let at = 0; at < outputs * outputs; at += outputs + 1) factor[at] += LINEAR;
      addon.multiply({ rows: terms, terms: outputs, columns: outputs }, update, factor, next);
      [update, next] = [next, update];
    }
    for (let at = 0; at < count; at++)
      weights[first + at] -= rate * (update[at] + WEIGHT_DECAY * weights[first + at]);
  }
}
