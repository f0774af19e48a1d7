import { indexAt, type Grid } from './grid.js';

/** Neighbouring cells in one row; `last` is inclusive. */
export interface Run {
  y: number;
  first: number;
  last: number;
}

/** Connected cells of a score map, and the highest score among them. */
export interface Region {
  runs: Run[];
  score: number;
}

export const cellCount = ({ runs }: Region) =>
  runs.reduce((sum, { first, last }) => sum + last - first + 1, 0);

interface LinkedRun extends Run {
  score: number;
  mergedInto: LinkedRun | null;
}

function root(run: LinkedRun): LinkedRun {
  let top = run;
  while (top.mergedInto) top = top.mergedInto;
  if (top !== run) run.mergedInto = top;
  return top;
}

function merge(into: LinkedRun, from: LinkedRun): void {
  if (into === from) return;
  from.mergedInto = into;
  into.score = Math.max(into.score, from.score);
}

/**
 * Cells above `low` that touch, also at a corner or across `gap` cells, and of which one is above `high`.
 * Worst first.
 */
export function findRegions(map: Grid<ArrayLike<number>>, low: number, high: number, gap = 0): Region[] {
  const { columns, rows, values } = map;
  const runs: LinkedRun[] = [];
  const rowStarts: number[] = [];
  // For this row and each one within reach above it, the first run that may still touch.
  const cursors = new Int32Array(gap + 2);
  for (let y = 0; y < rows; y++) {
    rowStarts.push(runs.length);
    const reach = Math.min(gap + 1, y);
    for (let up = 0; up <= reach; up++) cursors[up] = rowStarts[y - up];
    for (let x = 0, at = indexAt(map, 0, y); x < columns; x++, at++) {
      if (!(values[at] > low)) continue;
      const first = x;
      let score = low;
      for (; x < columns && values[at] > low; x++, at++) if (values[at] > score) score = values[at];
      const run = { y, first, last: x - 1, score, mergedInto: null };
      for (let up = 0; up <= reach; up++) {
        const end = up === 0 ? runs.length : rowStarts[y - up + 1];
        while (cursors[up] < end && runs[cursors[up]].last < first - 1 - gap) cursors[up]++;
        for (let i = cursors[up]; i < end && runs[i].first <= x + gap; i++) merge(root(runs[i]), root(run));
      }
      runs.push(run);
    }
  }
  const regions = new Map<Run, Region>();
  for (const run of runs) {
    const top = root(run);
    if (top.score <= high) continue;
    const region = regions.get(top);
    if (region) region.runs.push(run);
    else regions.set(top, { runs: [run], score: top.score });
  }
  return [...regions.values()].sort((a, b) => b.score - a.score);
}
