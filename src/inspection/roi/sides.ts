import { isInspected, valueAt, type Grid, type Mask } from '../../imaging/grid.js';

/** Ways to walk the blocks inward from the left, right, top and bottom, along each of `lines` for `depth` steps. */
export function sidesOf(blocks: Grid) {
  return [0, 1, 2, 3].map((index) => {
    const across = index < 2;
    const reversed = index % 2 === 1;
    const depth = across ? blocks.columns : blocks.rows;
    const inward = (step: number) => (reversed ? depth - 1 - step : step);
    const x = (line: number, step: number) => (across ? inward(step) : line);
    const y = (line: number, step: number) => (across ? line : inward(step));
    return {
      across,
      reversed,
      lines: across ? blocks.rows : blocks.columns,
      depth,
      x,
      y,
      level: (line: number, step: number) => valueAt(blocks, x(line, step), y(line, step)),
      isIn: (mask: Mask | null, line: number, step: number) =>
        isInspected(mask, x(line, step), y(line, step)),
    };
  });
}

export type Side = ReturnType<typeof sidesOf>[number];

/** The first step of a line that lies in the drawn area; `depth` if none does. */
export function entryStep(side: Side, line: number, drawn: Mask | null): number {
  let step = 0;
  while (step < side.depth && !side.isIn(drawn, line, step)) step++;
  return step;
}
