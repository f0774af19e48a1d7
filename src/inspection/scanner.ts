import type { Box, Frame } from '../imaging/frame.js';
import {
  createGrid,
  indexAt,
  isInspected,
  shapeOver,
  type Grid,
  type GridShape,
  type Mask,
} from '../imaging/grid.js';
import { BROAD, BROAD_CELL_PX, measureBroad } from './broad.js';
import { Extractor, type ExtractorOptions } from './extractor.js';
import { backgroundLevel, patchLevel } from './frame-checks/light.js';
import { meanHues, meanRoughness, measureFrame, type FrameStatistics } from './frame-checks/statistics.js';
import type { Layer, Measurement } from './model.js';
import { shapeErrors } from './parts/faults.js';
import { PartFinder, type PartsInView } from './parts/finder.js';
import { Retoucher } from './parts/retouch.js';
import type { Channel, Density } from './plan.js';
import { drawnMask, hideBoxes, inspectedMean, measureMask } from './roi/area.js';
import { findMaterial, type Material } from './roi/material.js';
import { measureOutline, OUTLINE_FAULTS } from './roi/outline.js';
import { whiten } from './statistics/gaussian.js';

/** Everything measured in one frame. The next scan writes over it. */
export interface Scan {
  /** As it was searched: a part's edge and fixed features are retouched. */
  frame: Frame;
  blocks: Grid;
  /** For each block, whether it is inspected; null if all are. */
  mask: Mask | null;
  /** The same, by the user's choice alone. */
  drawn: Mask | null;
  material: Material | null;
  /** The parts, if the recipe knows their shape. */
  found: PartsInView | null;
  extent: ReturnType<typeof measureMask>;
  statistics: FrameStatistics;
  /** Of the texture; at half size, where sensor noise counts for less, if the plan halves the frame. */
  roughness: number;
  grid(name: Layer['grid']): Grid;
}

export const ROUGHNESS: Channel = { operator: { kind: 'roughness' }, level: 0, windowPx: 1, stepPx: 1 };

/** How far each block's hue lies from the frame's mean, in units of what good material does. */
function measureHues(blocks: Grid, mask: Mask | null, { whitening: [a, b, c] }: Density, out: Grid): void {
  const [redMean, greenMean] = [1, 2].map((feature) => inspectedMean(blocks, feature, mask));
  const { values, columns } = blocks;
  for (let y = 0; y < blocks.rows; y++) {
    const [reds, greens, first] = [indexAt(blocks, 0, y, 1), indexAt(blocks, 0, y, 2), indexAt(out, 0, y)];
    for (let x = 0; x < columns; x++) {
      const red = values[reds + x] - redMean;
      const mixed = b * red + c * (values[greens + x] - greenMean);
      const distance = Math.sqrt(a * red * a * red + mixed * mixed);
      out.values[first + x] = Number.isNaN(distance) ? Infinity : distance;
    }
    for (let x = 0; mask && x < columns; x++) if (!isInspected(mask, x, y)) out.values[first + x] = NaN;
  }
}

/** Measures frames, the same way for training and for inspection. */
export class Scanner {
  readonly #parts: { finder: PartFinder; retoucher: Retoucher } | undefined;
  readonly #extractor: Extractor;
  readonly #derived = new Map<Layer['grid'], Grid>();

  constructor(
    private readonly measurement: Measurement,
    options?: ExtractorOptions,
  ) {
    const { correction, area } = measurement;
    const channels = [...measurement.channels, ROUGHNESS];
    if (channels.some((channel) => channel.level > 0)) channels.push({ ...ROUGHNESS, level: 1 });
    this.#extractor = new Extractor({ correction, channels }, options);
    this.#parts = area.part && { finder: new PartFinder(area.part), retoucher: new Retoucher(area.part) };
  }

  scan(original: Frame, hidden: Box[] = []): Scan {
    const { channels, area, hues, broad, casts, rules } = this.measurement;
    const drawn = drawnMask(area, original);
    const found = this.#parts?.finder.find(original, drawn) ?? null;
    const retouched = found && this.#parts?.retoucher.retouch(original, found, drawn);
    const frame = retouched?.frame ?? original;
    const blocks = this.#extractor.measureBlocks(frame);
    const material = area.background ? findMaterial(blocks, area.background, drawn, rules) : null;
    const unhidden = retouched?.mask ?? material?.mask ?? drawn;
    const mask = hidden.length > 0 ? hideBoxes(blocks, unhidden, hidden) : unhidden;
    const grids = this.#extractor.extract(frame, mask);
    if (hues) measureHues(blocks, mask, hues, this.#gridLike(blocks, 'hue', 1));
    if (material && area.background) {
      const outline = this.#gridLike(blocks, 'outline', OUTLINE_FAULTS.length);
      measureOutline(frame, material, area.background, rules.edgeProbePx, outline);
    }
    const extent = measureMask(blocks, mask);
    const coverage = extent.blocks / (blocks.columns * blocks.rows);
    const roughnesses = grids.slice(channels.length).map(meanRoughness);
    const [across, down] = roughnesses[roughnesses.length - 1];
    const referenceLevel = area.patch
      ? patchLevel(blocks, area.patch)
      : (found?.beltLevel ?? (material ? backgroundLevel(material) : NaN));
    const light = referenceLevel / (area.referenceLevel ?? NaN) || null;
    const statistics = {
      ...measureFrame(blocks, mask, roughnesses[0], rules, light),
      ...{ coverage, referenceLevel, shape: found ? shapeErrors(found) : undefined },
    };
    if (broad) {
      const cast = casts ? Math.hypot(...whiten(Float32Array.from(meanHues(statistics)), casts)) : 0;
      const out = this.#gridLike(shapeOver(frame, BROAD_CELL_PX), 'broad', Object.keys(BROAD).length);
      measureBroad(broad, blocks, mask, grids, cast, out);
    }
    return {
      frame,
      blocks,
      mask,
      drawn,
      material,
      found,
      extent,
      statistics,
      roughness: Math.sqrt(across * down) + rules.roughnessFloor / 4,
      grid: (name) => this.#derived.get(name) ?? grids[name as number],
    };
  }

  close(): void {
    this.#extractor.close();
  }

  [Symbol.dispose](): void {
    this.close();
  }

  #gridLike(shape: GridShape, name: Layer['grid'], features: number): Grid {
    let grid = this.#derived.get(name);
    if (grid?.columns !== shape.columns || grid.rows !== shape.rows)
      this.#derived.set(name, (grid = createGrid(shape, features)));
    return grid;
  }
}
