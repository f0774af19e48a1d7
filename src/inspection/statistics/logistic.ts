import { mean } from './summary.js';

const STEPS = 400;
const STEP_SIZE = 0.1;

const sigmoid = (value: number) => 1 / (1 + Math.exp(-value));

/**
 * Logistic regression with no negative weight, by projected gradient descent. The two classes count equally,
 * whatever their sizes. The features should be standardised; `penalty` is the weight of the squared weights.
 */
export function fitNonNegativeLogistic(
  negatives: number[][],
  positives: number[][],
  penalty: number,
): number[] {
  let weights = negatives[0].map(() => 0);
  let bias = 0;
  for (let step = 0; step < STEPS; step++) {
    const gradient = weights.map((weight) => 2 * penalty * weight);
    let biasGradient = 0;
    for (const [label, rows] of [negatives, positives].entries()) {
      const errors = rows.map(
        (row) => sigmoid(row.reduce((sum, value, i) => sum + weights[i] * value, bias)) - label,
      );
      rows.forEach((row, at) =>
        row.forEach((value, i) => (gradient[i] += (errors[at] * value) / rows.length)),
      );
      biasGradient += mean(errors);
    }
    weights = weights.map((weight, i) => Math.max(0, weight - STEP_SIZE * gradient[i]));
    bias -= STEP_SIZE * biasGradient;
  }
  return weights;
}
