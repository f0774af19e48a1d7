import type { Layer, LayerSource } from '../fusion.js';
import type { Scan } from '../scanner.js';
import { zoneOf, ZONES } from '../zones.js';

/** All that calibration needs of one layer in one frame, in a few hundred bytes. */
export interface Evidence {
  /** For each zone down and each zone across. */
  peaks: Float32Array;
  /** The mean square in each zone across, then in each zone down, and last in the frame's middle. */
  busyness: Float32Array;
  mean: number;
  meanSquare: number;
}

/** The evidence of all layers in one frame, packed, since one is kept for every frame. */
export type FrameEvidence = Float32Array;

const PEAKS = ZONES * ZONES;
const SIZE = PEAKS + 2 * ZONES + 3;

export function evidenceOf(frame: FrameEvidence, layer: number): Evidence {
  const own = frame.subarray(layer * SIZE, (layer + 1) * SIZE);
  return {
    peaks: own.subarray(0, PEAKS),
    busyness: own.subarray(PEAKS, -2),
    meanSquare: own[SIZE - 2],
    mean: own[SIZE - 1],
  };
}

export function gatherEvidence(scan: Scan, layers: LayerSource[]): FrameEvidence {
  const frame = new Float32Array(layers.length * SIZE);
  layers.forEach((layer, index) => gather(scan, layer, frame.subarray(index * SIZE)));
  return frame;
}

function gather(scan: Scan, { grid: name, feature, relative }: LayerSource, out: Float32Array): void {
  const { columns, rows, features, cellPx, values } = scan.grid(name);
  const { left, top, right, bottom } = scan.extent;
  const gain = relative ? 1 / scan.roughness : 1;
  const across = Uint8Array.from({ length: columns }, (_, x) => zoneOf(x, cellPx, left, right));
  const middling = (cell: number, count: number) => cell >= count >> 2 && cell < count - (count >> 2);
  const peaks = out.subarray(0, PEAKS);
  const [middle, whole] = [2 * ZONES, 2 * ZONES + 1];
  const [squares, counts] = [new Float64Array(whole + 1), new Float64Array(whole + 1)];
  const tally = (bin: number, value: number) => {
    squares[bin] += value * value;
    counts[bin]++;
  };
  let sum = 0;
  for (let y = 0; y < rows; y++) {
    const down = zoneOf(y, cellPx, top, bottom);
    for (let x = 0; x < columns; x++) {
      const value = gain * values[(y * features + feature) * columns + x];
      if (!(value > 0)) continue;
      if (value > peaks[down * ZONES + across[x]]) peaks[down * ZONES + across[x]] = value;
      sum += value;
      tally(whole, value);
      if (middling(y, rows)) tally(across[x], value);
      if (middling(x, columns)) tally(ZONES + down, value);
      if (middling(x, columns) && middling(y, rows)) tally(middle, value);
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
export function weightedPeak({ peaks }: Evidence, zones: Layer['zones']): number {
  return peaks.reduce((highest, value, bin) => {
    const weight = zones ? Math.min(zones.down[Math.floor(bin / ZONES)], zones.across[bin % ZONES]) : 1;
    return Math.max(highest, value * weight);
  }, 0);
}
