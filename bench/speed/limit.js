import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { instructionSets } from '#dist/inspection/extractor.js';
import { scratchFolder } from '../../test/support/scratch.js';

/** Gives a function that measures this core's multiply-adds a second, now. */
export function arithmeticMeter() {
  const program = join(scratchFolder(), 'peak');
  const flags = { avx512: ['-mavx512bw', '-mfma'], avx2: ['-mavx2', '-mfma'] }[instructionSets()[0]] ?? [];
  const [source, headers] = [join(import.meta.dirname, 'peak.cc'), join(import.meta.dirname, '../../native')];
  execFileSync(process.env.CXX ?? 'c++', [
    '-std=c++17',
    '-O3',
    ...flags,
    `-I${headers}`,
    source,
    '-o',
    program,
  ]);
  return () => Number(execFileSync(program, { encoding: 'utf8' }));
}

/** For each pixel of the operator's own plane. A multiply-add counts once, as does any other operation. */
const OPERATIONS = {
  // Folding, 32 taps and nine squares.
  filters: () => 8 + 32 + 9,
  // For each four pixels and orientation: half a segment, a line and the comparison. 16 bits have twice the lanes.
  ridges: ({ operator }) =>
    (operator.orientations * (3 + operator.segments - 1 + 10)) / (operator.quantised ? 8 : 4),
  // Smoothing, and for each second pixel and direction: the flanks, and five sums before for each of two kinds.
  paths: () => 6 + 8 + 2 * 9,
  // The lowest and the highest of a ring of eight, and two ratios.
  blobs: () => 16 + 8,
  // Each layer's multiply-adds, at its own size.
  network({ operator }) {
    let [inputs, pixels] = [2, 1];
    return operator.layers.reduce((total, { side, stride, outputs }) => {
      const operations = side * side * inputs * outputs * (pixels /= stride ** 2);
      inputs = outputs;
      return total + operations;
    }, 0);
  },
  // Smoothing, and for each of eight shifts: a square, a window's sum and two comparisons.
  repeats: ({ windowPx }) => 6 + 8 * (2 + 2 * windowPx + 2),
  // Five sums, across and down.
  cooccurrence: () => 2 * 10,
  // A 16-point transform takes about 170: one for two rows, and nine with their powers for each window.
  fourier: ({ stepPx }) => (170 + 64) / 2 / stepPx + (9 * (170 + 48)) / stepPx ** 2,
};

function densityOperations({ mean, whitening, centres = [] }) {
  return whitening.length + 2 * mean.length + centres.length + centres.length / mean.length;
}

/** What the plan's operators and projections must do for each pixel of a frame. */
export function operationsPerPixel({ channels }) {
  return channels.reduce((total, channel) => {
    const densities = channel.projection?.classes.flat() ?? [];
    const projecting =
      densities.reduce((sum, density) => sum + densityOperations(density), 0) / channel.stepPx ** 2;
    return total + (OPERATIONS[channel.operator.kind](channel) + projecting) / 4 ** channel.level;
  }, 0);
}
