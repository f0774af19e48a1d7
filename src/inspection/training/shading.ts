import { Matrix, solve } from 'ml-matrix';
import { isInspected, valueAt, type Grid, type Mask } from '../../imaging/grid.js';
import { inspectedMean } from '../roi/area.js';
import { median } from '../statistics/summary.js';

const NODES = 33;
const SAMPLES = 24;
const MAX_EXTRAPOLATION = 0.1;

/** Lens and lamp shading is smooth: a tilt, a bowl and the fourth-power fall towards the corners. */
function terms(x: number, y: number): number[] {
  return [1, x, y, x * x, x * y, y * y, (x * x + y * y) ** 2];
}

/** From -1 to 1 across the frame. */
function place(index: number, count: number): number {
  return (2 * index + 1) / count - 1;
}

/** Estimates the shading from good frames, for stations without flat frames. */
export class ShadingEstimate {
  readonly #logSums = new Float64Array(SAMPLES * SAMPLES);
  readonly #counts = new Float64Array(SAMPLES * SAMPLES);

  add(blocks: Grid, mask: Mask | null): void {
    const { columns, rows } = blocks;
    const level = inspectedMean(blocks, 0, mask) + 1;
    for (let y = 0; y < rows; y++) {
      const row = Math.floor(((y + 0.5) * SAMPLES) / rows) * SAMPLES;
      for (let x = 0; x < columns; x++) {
        if (!isInspected(mask, x, y)) continue;
        const sample = row + Math.floor(((x + 0.5) * SAMPLES) / columns);
        this.#logSums[sample] += Math.log((Math.max(valueAt(blocks, x, y), 0) + 1) / level);
        this.#counts[sample]++;
      }
    }
  }

  /** The shading at a square of nodes, by a robust fit that rims and shadows hardly move. */
  nodes(): number[] {
    const seen = [...this.#counts.keys()].filter((sample) => this.#counts[sample] > 0);
    const design = new Matrix(
      seen.map((sample) =>
        terms(place(sample % SAMPLES, SAMPLES), place(Math.floor(sample / SAMPLES), SAMPLES)),
      ),
    );
    const observed = Matrix.columnVector(seen.map((sample) => this.#logSums[sample] / this.#counts[sample]));
    let residuals = observed.to1DArray();
    let fit = Matrix.zeros(design.columns, 1);
    for (let round = 0; round < 8; round++) {
      const scale = 3 * median(residuals.map(Math.abs)) + 0.005;
      const weights = residuals.map((residual) => 1 / (1 + (residual / scale) ** 2));
      fit = solve(design.clone().mulColumnVector(weights), observed.clone().mulColumnVector(weights), true);
      residuals = Matrix.sub(observed, design.mmul(fit)).to1DArray();
    }
    // Where no material was seen, the fit must not run away. Small parts tell nothing of the rest of the view.
    const fitted = design.mmul(fit);
    const spare = seen.length > SAMPLES ** 2 / 2 ? MAX_EXTRAPOLATION : 0;
    const [min, max] = [fitted.min() - spare, fitted.max() + spare];
    return Array.from({ length: NODES * NODES }, (_, node) => {
      const at = terms(
        (2 * (node % NODES)) / (NODES - 1) - 1,
        (2 * Math.floor(node / NODES)) / (NODES - 1) - 1,
      );
      const log = at.reduce((sum, term, i) => sum + term * fit.get(i, 0), 0);
      return Number(Math.exp(Math.min(Math.max(log, min), max)).toFixed(4));
    });
  }
}
