import { isInspected, valueAt, type Grid, type Mask } from '../../imaging/grid.js';
import type { Background } from '../model.js';
import { RULES } from '../rules.js';
import { median } from '../statistics/summary.js';
import { measureMask } from './area.js';
import { findMaterial } from './material.js';
import { sidesOf, type Side } from './sides.js';

/** Background must be this much darker or brighter than the material. */
const MIN_RATIO = 1.3;
/** Of the step from background to material, this much must happen within three blocks: shading is no edge. */
const SHARP_FRACTION = 0.65;
/** The fraction of a side's lines that cross the material and must show such an edge. */
const EDGE_LINES = 0.7;
/** This much of what looks like the background must lie outside the material's edges. */
const REACHED_FRACTION = 0.7;

interface Observation {
  materialLevel: number;
  /** For each side, the background's level, or null. */
  levels: (number | null)[];
}

function backgroundLevel(side: Side, materialLevel: number, drawn: Mask | null): number | null {
  const found: number[] = [];
  let crossing = 0;
  for (let line = 0; line < side.lines; line++) {
    const entry = side.entryStep(line, drawn);
    if (entry === side.depth) continue;
    const outer = side.level(line, entry);
    const fraction = (step: number) =>
      (side.level(line, Math.max(step, entry)) - outer) / (materialLevel - outer);
    const distinct = Math.abs(Math.log((outer + 4) / (materialLevel + 4))) > Math.log(MIN_RATIO);
    let step = entry;
    while (distinct && step < side.depth && fraction(step) < RULES.materialFraction) step++;
    if (step >= side.depth - 1) continue;
    crossing++;
    if (distinct && fraction(step + 1) - fraction(step - 2) > SHARP_FRACTION) found.push(outer);
  }
  return found.length >= Math.max(3, EDGE_LINES * crossing) ? median(found) : null;
}

/** Decides from the good frames whether the material has a clear edge at a side of the view. */
export class BackgroundEstimate {
  readonly #observations: Observation[] = [];

  /** The usual grey levels of the two. */
  constructor(
    private readonly level: number,
    private readonly materialLevel: number,
  ) {}

  add(blocks: Grid, drawn: Mask | null): void {
    const isMaterial = (level: number) => (level - this.level) / (this.materialLevel - this.level) > 0.5;
    const levels = { material: [] as number[], background: [] as number[] };
    for (let y = 0; y < blocks.rows; y++) {
      for (let x = 0; x < blocks.columns; x++) {
        const level = valueAt(blocks, x, y);
        if (isInspected(drawn, x, y)) levels[isMaterial(level) ? 'material' : 'background'].push(level);
      }
    }
    const materialLevel = median(levels.material);
    const background = { level: this.level, materialLevel, sides: [], spansPx: [] };
    const { mask } = findMaterial(blocks, background, drawn, RULES);
    const leftOut = levels.material.length + levels.background.length - measureMask(blocks, mask).blocks;
    // Stripes that the sides cannot reach would be inspected, so those at the sides must be too.
    const isPattern = leftOut < REACHED_FRACTION * levels.background.length;
    const found = sidesOf(blocks).map((side) => backgroundLevel(side, materialLevel, drawn));
    this.#observations.push({
      materialLevel,
      levels: found.map((level) => (level === null || isPattern || isMaterial(level) ? null : level)),
    });
  }

  /** Without its spans, which can be measured only once the rest is known. */
  result(): Background | undefined {
    const seen = this.#observations.filter(({ levels }) => levels.some((level) => level !== null));
    if (seen.length < this.#observations.length / 2) return undefined;
    const materialLevel = median(seen.map((observation) => observation.materialLevel));
    const ratios = seen.flatMap((observation) =>
      observation.levels.flatMap((level) => (level === null ? [] : [level / observation.materialLevel])),
    );
    const sides = [0, 1, 2, 3].map(
      (side) => seen.filter(({ levels }) => levels[side] !== null).length >= seen.length / 5,
    );
    return { level: materialLevel * median(ratios), materialLevel, sides, spansPx: [0, 0] };
  }
}
