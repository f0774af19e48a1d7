import type { Box } from '../../imaging/frame.js';
import { createMask, indexAt, valueAt, type Grid, type Mask } from '../../imaging/grid.js';
import { BLOCK_PX } from '../extractor.js';
import type { Background } from '../model.js';
import type { Rules } from '../rules.js';
import { median } from '../statistics/summary.js';
import { sampledRowStep } from './area.js';
import { sidesOf, type Side } from './sides.js';

export interface Material {
  /** For each block, 1 if it is all material and inside the drawn area. */
  mask: Mask;
  /** This frame's own grey levels. */
  level: number;
  backgroundLevel: number;
  /** For each side and line, the step at which the drawn area starts, and that at which the material does. */
  edges: { side: Side; entries: Int32Array; steps: Int32Array }[];
}

/** This frame's levels, by two rounds of thresholding half way between them, so that the light may drift. */
function splitLevels(blocks: Grid, background: Background): [material: number, background: number] {
  let { materialLevel: material, level: behind } = background;
  const sign = Math.sign(material - behind);
  for (let round = 0; round < 2; round++) {
    const middle = (material + behind) / 2;
    let [sum, count] = [0, 0];
    for (let y = 0, step = sampledRowStep(blocks); y < blocks.rows; y += step) {
      for (let x = 0; x < blocks.columns; x++) {
        if (sign * (valueAt(blocks, x, y) - middle) <= 0) continue;
        sum += valueAt(blocks, x, y);
        count++;
      }
    }
    if (count === 0) break;
    material = sum / count;
    behind = Math.min((background.level * material) / background.materialLevel, 255);
  }
  return [material, behind];
}

/** Clears the blocks of a line from step `first` to step `last`, and those within `reach` of them. */
function clearRun(mask: Mask, side: Side, line: number, first: number, last: number, reach: number): void {
  const [x0, x1, y0, y1] = [side.x(line, first), side.x(line, last), side.y(line, first), side.y(line, last)];
  const left = Math.max(Math.min(x0, x1) - reach, 0);
  const right = Math.min(Math.max(x0, x1) + reach, mask.columns - 1);
  const bottom = Math.min(Math.max(y0, y1) + reach, mask.rows - 1);
  for (let y = Math.max(Math.min(y0, y1) - reach, 0); y <= bottom; y++) {
    for (let at = indexAt(mask, left, y), end = indexAt(mask, right, y); at <= end; at++) mask.values[at] = 0;
  }
}

/** Background is what can be reached straight from a side, so a hole in the material stays inspected. */
export function findMaterial(
  blocks: Grid,
  background: Background,
  drawn: Mask | null,
  rules: Rules,
): Material {
  const [level, backgroundLevel] = splitLevels(blocks, background);
  const mask = createMask(blocks, new Uint8Array(blocks.columns * blocks.rows).fill(1));
  if (drawn) mask.values.set(drawn.values);
  const edges = sidesOf(blocks).map((side, index) => {
    const entries = new Int32Array(side.lines);
    const steps = new Int32Array(side.lines);
    for (let line = 0; line < side.lines; line++) {
      let step = (entries[line] = side.entryStep(line, drawn));
      // A strip of background too thin to change its block's class would look like a crack.
      if (background.sides[index] && step < side.depth) clearRun(mask, side, line, step, step, 0);
      for (; step < side.depth; step++) {
        const first = step;
        for (; step < side.depth && side.isIn(drawn, line, step); step++) {
          const fraction = (side.level(line, step) - backgroundLevel) / (level - backgroundLevel);
          if (fraction > rules.materialFraction) break;
        }
        if (step > first) clearRun(mask, side, line, first, step - 1, 1);
        if (step === side.depth || side.isIn(drawn, line, step)) break;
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

/** The material's usual bounds, to the nearest block. */
export function materialBox({ edges }: Material): Box {
  const [left, right, top, bottom] = edges.map(({ side, steps }) => {
    const met = steps.filter((step) => step < side.depth);
    const insetBlocks = met.length > 0 ? median(met) : 0;
    return BLOCK_PX * (side.reversed ? side.depth - insetBlocks : insetBlocks);
  });
  return { x: left, y: top, width: right - left, height: bottom - top };
}
