import type { Background } from './material.js';
import { entryStep, sidesOf, type Side } from './sides.js';
import type { Grid } from '../extractor.js';
import { median } from '../statistics/summary.js';

/** Background must be this much darker or brighter than the material. */
const LEAST_RATIO = 1.3;
/** Of the step from background to material, this much must happen within three blocks: shading is no edge. */
const SHARP_SHARE = 0.65;
/** The share of a side's lines that cross the material and must show such an edge. */
const EDGE_LINES = 0.7;

interface Sighting {
  materialLevel: number;
  /** For each side, the background's level, or null. */
  levels: (number | null)[];
}

function centreLevel({ columns, rows, features, values }: Grid, drawn: Uint8Array | null): number {
  const levels: number[] = [];
  const central = (index: number, count: number) => Math.abs(index + 0.5 - count / 2) <= count / 6;
  for (let y = 0; y < rows; y++) {
    for (let x = 0; x < columns; x++) {
      if (drawn ? drawn[y * columns + x] : central(x, columns) && central(y, rows))
        levels.push(values[y * features * columns + x]);
    }
  }
  return median(levels);
}

function backgroundLevel(side: Side, materialLevel: number, drawn: Uint8Array | null): number | null {
  const found: number[] = [];
  let crossing = 0;
  for (let line = 0; line < side.lines; line++) {
    const entry = entryStep(side, line, drawn);
    if (entry === side.depth) continue;
    const outer = side.level(line, entry);
    const share = (step: number) =>
      (side.level(line, Math.max(step, entry)) - outer) / (materialLevel - outer);
    const distinct = Math.abs(Math.log((outer + 4) / (materialLevel + 4))) > Math.log(LEAST_RATIO);
    let step = entry;
    while (distinct && step < side.depth && share(step) < 0.35) step++;
    if (step >= side.depth - 1) continue;
    crossing++;
    if (distinct && share(step + 1) - share(step - 2) > SHARP_SHARE) found.push(outer);
  }
  return found.length >= Math.max(3, EDGE_LINES * crossing) ? median(found) : null;
}

/** Decides from the good frames whether a conveyor or a margin is in view. */
export class BackgroundEstimate {
  readonly #sightings: Sighting[] = [];

  add(blocks: Grid, drawn: Uint8Array | null): void {
    const materialLevel = centreLevel(blocks, drawn);
    this.#sightings.push({
      materialLevel,
      levels: sidesOf(blocks).map((side) => backgroundLevel(side, materialLevel, drawn)),
    });
  }

  /** Without its spans, which can be measured only once the rest is known. */
  result(): Background | undefined {
    const seen = this.#sightings.filter(({ levels }) => levels.some((level) => level !== null));
    if (seen.length < this.#sightings.length / 2) return undefined;
    const materialLevel = median(seen.map((sighting) => sighting.materialLevel));
    const ratios = seen.flatMap((sighting) =>
      sighting.levels.flatMap((level) => (level === null ? [] : [level / sighting.materialLevel])),
    );
    const sides = [0, 1, 2, 3].map(
      (side) => seen.filter(({ levels }) => levels[side] !== null).length >= seen.length / 5,
    );
    return { level: materialLevel * median(ratios), materialLevel, sides, spansPx: [0, 0] };
  }
}
