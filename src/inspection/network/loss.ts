import { OUTPUTS } from './architecture.js';

/** A cell is defective if a defect covers this fraction of it. */
const MIN_COVER = 0.04;
/** Only this fraction of a defect's cells must fire. A user's box holds much good material too. */
const FIRING_FRACTION = { painted: 0.6, known: 0.4 };
const DEFECT_WEIGHT = 2;
const MEAN_WEIGHT = 2;
/** A frame is rejected for its highest cell, so the highest good ones weigh more. */
const PEAK_WEIGHT = 5;
const PEAK_CELLS = 2;

const sigmoid = (logit: number) => 1 / (1 + Math.exp(-logit));

function isNearDefect(cover: Float32Array, side: number, cell: number): boolean {
  const [x, y] = [cell % side, Math.floor(cell / side)];
  for (let row = Math.max(y - 1, 0); row <= Math.min(y + 1, side - 1); row++) {
    for (let column = Math.max(x - 1, 0); column <= Math.min(x + 1, side - 1); column++)
      if (cover[row * side + column] > 0) return true;
  }
  return false;
}

/** The `count` cells of highest output. It reorders `cells`. */
function highest(cells: number[], output: Float32Array, count: number): number[] {
  const end = Math.min(count, cells.length);
  for (let rank = 0; rank < end; rank++) {
    let best = rank;
    for (let at = rank + 1; at < cells.length; at++)
      if (output[cells[at] * OUTPUTS] > output[cells[best] * OUTPUTS]) best = at;
    [cells[rank], cells[best]] = [cells[best], cells[rank]];
  }
  return cells.slice(0, end);
}

/**
 * Writes the gradient of the logistic loss for a square of cells, and gives the sum of its sizes. `cover` says how
 * much of each cell is defective. The cells beside a defect are free. A defect's logit must exceed its `severity`,
 * so that a worse defect scores higher.
 */
export function lossGradient(
  output: Float32Array,
  { cover, severity, isPainted }: { cover: Float32Array; severity: number; isPainted: boolean },
  gradient: Float32Array,
): number {
  const side = Math.sqrt(cover.length);
  const isClean = cover.every((fraction) => fraction === 0);
  const good: number[] = [];
  const defective: number[] = [];
  for (let cell = 0; cell < cover.length; cell++) {
    if (cover[cell] > MIN_COVER) defective.push(cell);
    else if (isClean || !isNearDefect(cover, side, cell)) good.push(cell);
  }
  gradient.fill(0);
  let size = 0;
  const pull = (cells: number[], target: number, weight: number, margin = 0) => {
    for (const cell of cells) {
      const slope = weight * (sigmoid(output[cell * OUTPUTS] - margin) - target);
      gradient[cell * OUTPUTS] += slope;
      size += Math.abs(slope);
    }
  };
  const firing = Math.ceil(FIRING_FRACTION[isPainted ? 'painted' : 'known'] * defective.length);
  pull(highest(defective, output, firing), 1, DEFECT_WEIGHT / firing, severity);
  pull(good, 0, MEAN_WEIGHT / cover.length);
  pull(highest(good, output, PEAK_CELLS), 0, PEAK_WEIGHT / PEAK_CELLS);
  return size;
}
