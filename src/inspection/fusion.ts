import type { FrameSize } from '../imaging/frame.js';
import {
  createGrid,
  indexAt,
  isInspected,
  shapeOver,
  type Grid,
  type Mask,
  type ScoreMap,
} from '../imaging/grid.js';
import { loadAddon } from '../platform/addon.js';
import type { Layer, Model, Scale } from './model.js';
import { zoneOf } from './roi/zones.js';
import type { Scan } from './scanner.js';

export function toScore(value: number, { knee, kneeScore, slope }: Scale): number {
  return value < knee ? (value * kneeScore) / knee : kneeScore + (value - knee) * slope;
}

export function fromScore(score: number, { knee, kneeScore, slope }: Scale): number {
  return score < kneeScore ? (score * knee) / kneeScore : knee + (score - kneeScore) / slope;
}

/** native/extract/fusion.h describes it. */
interface FusionAddon {
  raiseScores(map: ScoreMap, grid: Grid, layer: Layer, across: Float32Array, down: Float32Array): number;
}

/** Faults of the outline lie outside the material, and keep their score. */
function blankUninspected(map: ScoreMap, mask: Mask): void {
  const block = (cell: number) => Math.floor((cell * map.cellPx) / mask.cellPx);
  for (let y = 0; y < map.rows; y++) {
    for (let x = 0, at = indexAt(map, 0, y); x < map.columns; x++, at++) {
      if (map.values[at] === 0 && !isInspected(mask, block(x), block(y))) map.values[at] = -Infinity;
    }
  }
}

/** Turns scans into score maps. Each map writes over the last. */
export class Fusion {
  /** The last map's highest value. */
  peak = 0;
  /** The same map by the sharp layers alone; null if there are none. */
  sharpMap: ScoreMap | null = null;
  readonly #addon = loadAddon() as FusionAddon;
  #map = createGrid({ columns: 0, rows: 0, cellPx: 0 });
  #columnWeights = new Float32Array();
  #rowWeights = new Float32Array();

  constructor(private readonly model: Pick<Model, 'layers' | 'rules'>) {}

  fuse(scan: Scan, frame: FrameSize): ScoreMap {
    const { layers } = this.model;
    const shape = shapeOver(frame, Math.min(...layers.map((layer) => scan.grid(layer.grid).cellPx)));
    if (
      this.#map.columns !== shape.columns ||
      this.#map.rows !== shape.rows ||
      this.#map.values.length === 0
    ) {
      this.#map = createGrid(shape);
      if (layers.some((layer) => layer.sharp)) this.sharpMap = createGrid(shape);
      this.#columnWeights = new Float32Array(shape.columns);
      this.#rowWeights = new Float32Array(shape.rows);
    }
    this.#map.values.fill(0);
    for (const layer of layers) if (layer.sharp) this.#raise(layer, scan);
    this.sharpMap?.values.set(this.#map.values);
    for (const layer of layers) if (!layer.sharp) this.#raise(layer, scan);
    if (scan.mask) blankUninspected(this.#map, scan.mask);
    return this.#map;
  }

  #raise(layer: Layer, scan: Scan): void {
    const grid = scan.grid(layer.grid);
    const gain = layer.relative ? 1 / scan.roughness : 1;
    const fill = (weights: Float32Array, zones: number[] | undefined, first: number, last: number) => {
      if (!zones) weights.fill(gain);
      for (let cell = 0; zones && cell < weights.length; cell++)
        weights[cell] = gain * zones[zoneOf(cell, grid.cellPx, first, last, this.model.rules.zoneEndsBlocks)];
    };
    fill(this.#columnWeights, layer.zones?.across, scan.extent.left, scan.extent.right);
    fill(this.#rowWeights, layer.zones?.down, scan.extent.top, scan.extent.bottom);
    this.peak = this.#addon.raiseScores(this.#map, grid, layer, this.#columnWeights, this.#rowWeights);
  }
}
