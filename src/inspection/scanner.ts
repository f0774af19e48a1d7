import type { Frame } from '../imaging/frame.js';
import { LEAST_ROUGHNESS, meanRoughness, measureLook, type Look } from './frame-checks/limits.js';
import { inspectedMean, measureMask, type Extent } from './roi/area.js';
import { findMaterial, type Material } from './roi/material.js';
import { measureOutline, OUTLINE_FAULTS } from './roi/outline.js';
import { Extractor, type ExtractorOptions, type Grid } from './extractor.js';
import type { Measurement } from './model.js';
import type { Channel, Density } from './plan.js';

/** A channel's number, or one of the two grids that are worked out from the blocks. */
export type GridName = number | 'hue' | 'outline';

/** Everything measured in one frame. The next scan writes over it. */
export interface Scan {
  blocks: Grid;
  /** For each block, whether it is inspected; null if all are. */
  mask: Uint8Array | null;
  material: Material | null;
  extent: Extent & { blocks: number };
  look: Look;
  /** Of the texture; at half size, where sensor noise counts for less, if the plan halves the frame. */
  roughness: number;
  grid(name: GridName): Grid;
}

const roughnessAt = (level: number): Channel => ({
  operator: { kind: 'roughness' },
  level,
  windowPx: 1,
  stepPx: 1,
});

/** The shortest side that a frame needs for these channels. */
export function leastSidePx(channels: Channel[]): number {
  return Math.max(32, ...channels.map(({ windowPx, level }) => (windowPx + 2) << level));
}

/** How far each block's hue lies from the frame's mean, in units of what good material does. */
function measureHues(blocks: Grid, mask: Uint8Array | null, { whitening }: Density, out: Grid): void {
  const { columns, rows, values } = blocks;
  const [redMean, greenMean] = [inspectedMean(blocks, 1, mask), inspectedMean(blocks, 2, mask)];
  const [a, b, c] = whitening;
  for (let y = 0; y < rows; y++) {
    for (let x = 0, at = (3 * y + 1) * columns; x < columns; x++, at++) {
      const red = values[at] - redMean;
      const mixed = b * red + c * (values[at + columns] - greenMean);
      const inspected = !mask || mask[y * columns + x] === 1;
      out.values[y * columns + x] = inspected ? Math.sqrt(a * red * a * red + mixed * mixed) : NaN;
    }
  }
}

/** Measures frames, the same way for training and for inspection. */
export class Scanner {
  readonly drawn: Uint8Array | null;
  readonly #measurement: Measurement;
  readonly #extractor: Extractor;
  readonly #derived = new Map<GridName, Grid>();

  constructor(measurement: Measurement, options?: ExtractorOptions) {
    const { plan, area } = measurement;
    const halved = plan.channels.some((channel) => channel.level > 0);
    const channels = [...plan.channels, roughnessAt(0), ...(halved ? [roughnessAt(1)] : [])];
    this.#measurement = measurement;
    this.#extractor = new Extractor({ ...plan, channels }, options);
    this.drawn = area.drawn === undefined ? null : Buffer.from(area.drawn, 'base64');
  }

  scan(frame: Frame): Scan {
    const { plan, area, hues } = this.#measurement;
    const blocks = this.#extractor.survey(frame);
    const material = area.background ? findMaterial(blocks, area.background, this.drawn) : null;
    const mask = material?.mask ?? this.drawn;
    const channels = this.#extractor.extract(frame, mask);
    if (hues) measureHues(blocks, mask, hues, this.#gridLike(blocks, 'hue', 1));
    if (material && area.background) {
      measureOutline(
        frame,
        material,
        area.background,
        this.#gridLike(blocks, 'outline', OUTLINE_FAULTS.length),
      );
    }
    const extent = measureMask(blocks, mask);
    const roughnesses = channels.slice(plan.channels.length).map(meanRoughness);
    const [across, down] = roughnesses[roughnesses.length - 1];
    return {
      blocks,
      mask,
      material,
      extent,
      look: measureLook(blocks, mask, extent.blocks / (blocks.columns * blocks.rows), roughnesses[0]),
      roughness: Math.sqrt(across * down) + LEAST_ROUGHNESS / 4,
      grid: (name) => this.#derived.get(name) ?? channels[name as number],
    };
  }

  close(): void {
    this.#extractor.close();
  }

  #gridLike({ columns, rows, cellPx }: Grid, name: GridName, features: number): Grid {
    let grid = this.#derived.get(name);
    if (grid?.columns !== columns || grid.rows !== rows) {
      grid = { columns, rows, cellPx, features, values: new Float32Array(columns * rows * features) };
      this.#derived.set(name, grid);
    }
    return grid;
  }
}
