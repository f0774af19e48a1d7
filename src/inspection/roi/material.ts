import { BLOCK_PX, type Grid } from '../extractor.js';
import { median } from '../statistics/summary.js';
import { sampledRowStep } from './area.js';
import { entryStep, sidesOf, type Side } from './sides.js';

/** A conveyor or margin, as the good frames showed it. */
export interface Background {
  /** Grey levels. */
  level: number;
  materialLevel: number;
  /** Where it is in view: left, right, top, bottom. */
  sides: boolean[];
  /** The usual size of the material across and down, or 0 where it runs out of the frame. */
  spansPx: [number, number];
}

export interface Material {
  /** For each block, 1 if it is all material and inside the drawn area. */
  mask: Uint8Array;
  /** This frame's own grey levels. */
  level: number;
  backgroundLevel: number;
  /** For each side and line, the step at which the drawn area starts, and that at which the material does. */
  edges: { side: Side; entries: Int32Array; steps: Int32Array }[];
}

/** Nearer the background than half way, since material is often darker or paler towards its edge. */
const MATERIAL_SHARE = 0.35;

/** The mean levels on either side of half way, starting from those of training, so that light may drift. */
function splitLevels(blocks: Grid, background: Background): [material: number, background: number] {
  const { columns, rows, features, values } = blocks;
  let [material, behind] = [background.materialLevel, background.level];
  const sign = Math.sign(material - behind);
  for (let round = 0; round < 2; round++) {
    const middle = (material + behind) / 2;
    let [sum, count] = [0, 0];
    for (let y = 0, step = sampledRowStep(blocks); y < rows; y += step) {
      for (let at = y * features * columns, end = at + columns; at < end; at++) {
        if (sign * (values[at] - middle) <= 0) continue;
        sum += values[at];
        count++;
      }
    }
    if (count === 0) break;
    material = sum / count;
    behind = Math.min((background.level * material) / background.materialLevel, 255);
  }
  return [material, behind];
}

function clearAround(mask: Uint8Array, { columns, rows }: Grid, block: number): void {
  const [x, y] = [block % columns, Math.floor(block / columns)];
  for (let row = Math.max(y - 1, 0); row <= Math.min(y + 1, rows - 1); row++) {
    for (let column = Math.max(x - 1, 0); column <= Math.min(x + 1, columns - 1); column++)
      mask[row * columns + column] = 0;
  }
}

/** Background is what can be reached straight from a side, so a hole in the material stays inspected. */
export function findMaterial(blocks: Grid, background: Background, drawn: Uint8Array | null): Material {
  const [level, backgroundLevel] = splitLevels(blocks, background);
  const mask = drawn ? Uint8Array.from(drawn) : new Uint8Array(blocks.columns * blocks.rows).fill(1);
  const isMaterial = (value: number) =>
    (value - backgroundLevel) / (level - backgroundLevel) > MATERIAL_SHARE;
  const edges = sidesOf(blocks).map((side, index) => {
    const [entries, steps] = [new Int32Array(side.lines), new Int32Array(side.lines)];
    for (let line = 0; line < side.lines; line++) {
      let step = (entries[line] = entryStep(side, line, drawn));
      // A strip of background too thin to tip its block would look like a crack.
      if (background.sides[index] && step < side.depth) mask[side.block(line, step)] = 0;
      const outside = () => drawn?.[side.block(line, step)] === 0;
      for (; step < side.depth && (outside() || !isMaterial(side.level(line, step))); step++) {
        if (!outside()) clearAround(mask, blocks, side.block(line, step));
      }
      steps[line] = step;
    }
    return { side, entries, steps };
  });
  return { mask, level, backgroundLevel, edges };
}

/** The material's usual size across and down, to the nearest block. */
export function materialSpansPx({ edges }: Material): [number, number] {
  const span = (from: number) => {
    const [near, far] = [edges[from], edges[from + 1]];
    const spans = near.steps
      .map((step, line) => near.side.depth - step - far.steps[line])
      .filter((blocks) => blocks > 0);
    return spans.length > 0 ? BLOCK_PX * median(spans) : 0;
  };
  return [span(0), span(2)];
}
