import { isInspected, valueAt, type Grid, type Mask } from '../../imaging/grid.js';

/** A way to walk the blocks inward from one side, along each of `lines` for `depth` steps. */
export class Side {
  readonly lines: number;
  readonly depth: number;

  constructor(
    private readonly blocks: Grid,
    readonly across: boolean,
    readonly reversed: boolean,
  ) {
    this.lines = across ? blocks.rows : blocks.columns;
    this.depth = across ? blocks.columns : blocks.rows;
  }

  x(line: number, step: number): number {
    return this.across ? this.inward(step) : line;
  }

  y(line: number, step: number): number {
    return this.across ? line : this.inward(step);
  }

  level(line: number, step: number): number {
    return valueAt(this.blocks, this.x(line, step), this.y(line, step));
  }

  isIn(mask: Mask | null, line: number, step: number): boolean {
    return isInspected(mask, this.x(line, step), this.y(line, step));
  }

  /** The first step of a line that lies in the drawn area; `depth` if none does. */
  entryStep(line: number, drawn: Mask | null): number {
    let step = 0;
    while (step < this.depth && !this.isIn(drawn, line, step)) step++;
    return step;
  }

  private inward(step: number): number {
    return this.reversed ? this.depth - 1 - step : step;
  }
}

/** Left, right, top and bottom. */
export const sidesOf = (blocks: Grid) =>
  [0, 1, 2, 3].map((index) => new Side(blocks, index < 2, index % 2 === 1));
