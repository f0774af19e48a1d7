import type { Grid } from '../extractor.js';

/** A way to walk a grid of blocks inward from one side of the frame. */
export interface Side {
  /** The walk runs along x: it starts at the left or the right. */
  across: boolean;
  /** It starts at the right or the bottom. */
  reversed: boolean;
  lines: number;
  depth: number;
  /** The block's index in a mask. */
  block(line: number, step: number): number;
  level(line: number, step: number): number;
}

/** Left, right, top and bottom. */
export function sidesOf({ columns, rows, features, values }: Grid): Side[] {
  return [0, 1, 2, 3].map((index) => {
    const [across, reversed] = [index < 2, index % 2 === 1];
    const depth = across ? columns : rows;
    const at = (rowLength: number, line: number, step: number) => {
      const inward = reversed ? depth - 1 - step : step;
      return across ? line * rowLength + inward : inward * rowLength + line;
    };
    return {
      across,
      reversed,
      lines: across ? rows : columns,
      depth,
      block: (line, step) => at(columns, line, step),
      level: (line, step) => values[at(features * columns, line, step)],
    };
  });
}

/** The first step of a line that lies in the drawn area; `depth` if none does. */
export function entryStep(side: Side, line: number, drawn: Uint8Array | null): number {
  let step = 0;
  while (drawn && step < side.depth && drawn[side.block(line, step)] === 0) step++;
  return step;
}
