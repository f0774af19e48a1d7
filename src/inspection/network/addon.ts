import type { Grid } from '../../imaging/grid.js';
import { loadAddon } from '../../platform/addon.js';
import type { Convolution } from '../plan.js';

/** native/network/network.h describes it. An output lies pixel by pixel, with all the values of each together. */
export interface Network {
  setWeights(weights: Float32Array): void;
  forward(contrast: Grid, gain: number, output: Float32Array): void;
  /** Follows `forward`, and adds to `byWeight`. */
  backward(byOutput: Float32Array, byWeight: Float32Array): void;
  close(): void;
}

interface NetworkAddon {
  Network: new (layers: Convolution[], instructionSet: string) => Network;
  /** The mean size of the contrast among the inspected pixels. */
  measureGrain(contrast: Grid): number;
  /** `out` is `a`, or its transpose, times `b`. The columns are a multiple of eight. */
  multiply(
    shape: { rows: number; terms: number; columns: number; transposed?: boolean },
    a: Float32Array,
    b: Float32Array,
    out: Float32Array,
  ): void;
}

export const networkAddon = () => loadAddon() as NetworkAddon;
