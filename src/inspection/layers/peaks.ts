import { valueAt } from '../../imaging/grid.js';
import type { Layer, LayerSource } from '../model.js';
import { zoneOf } from '../roi/zones.js';
import { RULES } from '../rules.js';
import type { Scan } from '../scanner.js';

export const ZONES = RULES.zoneEndsBlocks.length + 1;

/** All that calibration needs of one layer in one frame, in a few hundred bytes. */
export interface LayerPeaks {
  /** For each zone down and each zone across. */
  peaks: Float32Array;
  /** The mean square in each zone across, then in each zone down, and last in the frame's middle. */
  meanSquares: Float32Array;
  mean: number;
  meanSquare: number;
}

/** The peaks of all layers in one frame, packed, since one is kept for every frame. */
export type FramePeaks = Float32Array;

const PEAKS = ZONES * ZONES;
const SIZE = PEAKS + 2 * ZONES + 3;

export function peaksOf(frame: FramePeaks, layer: number): LayerPeaks {
  const own = frame.subarray(layer * SIZE, (layer + 1) * SIZE);
  return {
    peaks: own.subarray(0, PEAKS),
    meanSquares: own.subarray(PEAKS, -2),
    meanSquare: own[SIZE - 2],
    mean: own[SIZE - 1],
  };
}

export function gatherPeaks(scan: Scan, layers: LayerSource[]): FramePeaks {
  const frame = new Float32Array(layers.length * SIZE);
  layers.forEach((layer, index) => gather(scan, layer, frame.subarray(index * SIZE)));
  return frame;
}

function gather(scan: Scan, { grid: name, feature, relative }: LayerSource, out: Float32Array): void {
  const grid = scan.grid(name);
  const { columns, rows, cellPx } = grid;
  const { left, top, right, bottom } = scan.extent;
  const gain = relative ? 1 / scan.roughness : 1;
  const across = Uint8Array.from({ length: columns }, (_, x) =>
    zoneOf(x, cellPx, left, right, RULES.zoneEndsBlocks),
  );
  const isCentral = (cell: number, count: number) => cell >= count >> 2 && cell < count - (count >> 2);
  const peaks = out.subarray(0, PEAKS);
  const middle = 2 * ZONES;
  const whole = 2 * ZONES + 1;
  const squares = new Float64Array(whole + 1);
  const counts = new Float64Array(whole + 1);
  const tally = (bin: number, value: number) => {
    squares[bin] += value * value;
    counts[bin]++;
  };
  let sum = 0;
  for (let y = 0; y < rows; y++) {
    const down = zoneOf(y, cellPx, top, bottom, RULES.zoneEndsBlocks);
    for (let x = 0; x < columns; x++) {
      const value = gain * valueAt(grid, x, y, feature);
      if (!(value > 0)) continue;
      if (value > peaks[down * ZONES + across[x]]) peaks[down * ZONES + across[x]] = value;
      sum += value;
      tally(whole, value);
      if (isCentral(y, rows)) tally(across[x], value);
      if (isCentral(x, columns)) tally(ZONES + down, value);
      if (isCentral(x, columns) && isCentral(y, rows)) tally(middle, value);
    }
  }
  out.set(
    squares.map((square, bin) => square / counts[bin]),
    PEAKS,
  );
  out[SIZE - 2] ||= 0;
  out[SIZE - 1] = sum / counts[whole] || 0;
}

/** The highest value that fusion would see in that frame. */
export function weightedPeak({ peaks }: LayerPeaks, zones: Layer['zones']): number {
  return peaks.reduce((highest, value, bin) => {
    const weight = zones ? Math.min(zones.down[Math.floor(bin / ZONES)], zones.across[bin % ZONES]) : 1;
    return Math.max(highest, value * weight);
  }, 0);
}
