import type { Box, Frame } from '../imaging/frame.js';
import {
  createGrid,
  createMask,
  indexAt,
  isInspected,
  shapeOver,
  type Grid,
  type GridShape,
  type Mask,
} from '../imaging/grid.js';
import { BROAD, BROAD_CELL_PX, measureBroad } from './broad.js';
import { Extractor, type ExtractorOptions } from './extractor.js';
import { meanHues, meanRoughness, measureFrame, type FrameStatistics } from './frame-checks/statistics.js';
import type { Layer, Measurement } from './model.js';
import type { Channel, Density } from './plan.js';
import { hideBoxes, inspectedMean, measureMask } from './roi/area.js';
import { findMaterial, type Material } from './roi/material.js';
import { measureOutline, OUTLINE_FAULTS } from './roi/outline.js';
import { whiten } from './statistics/gaussian.js';

/** Everything measured in one frame. The next scan writes over it. */
export interface Scan {
  blocks: Grid;
  /** For each block, whether it is inspected; null if all are. */
  mask: Mask | null;
  /** The same, by the user's choice alone. */
  drawn: Mask | null;
  material: Material | null;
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
  readonly #drawn: Uint8Array | null;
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
    this.#drawn = area.drawn === undefined ? null : new Uint8Array(Buffer.from(area.drawn, 'base64'));
  }

  scan(frame: Frame, hidden: Box[] = []): Scan {
    const { channels, area, hues, broad, casts, rules } = this.measurement;
    const blocks = this.#extractor.measureBlocks(frame);
    const drawn = this.#drawn && createMask(blocks, this.#drawn);
    const material = area.background ? findMaterial(blocks, area.background, drawn, rules) : null;
    const unhidden = material?.mask ?? drawn;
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
    const statistics = { ...measureFrame(blocks, mask, roughnesses[0], rules), coverage };
    if (broad) {
      const cast = casts ? Math.hypot(...whiten(Float32Array.from(meanHues(statistics)), casts)) : 0;
      const out = this.#gridLike(shapeOver(frame, BROAD_CELL_PX), 'broad', Object.keys(BROAD).length);
      measureBroad(broad, blocks, mask, grids, cast, out);
    }
    return {
      blocks,
      mask,
      drawn,
      material,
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
