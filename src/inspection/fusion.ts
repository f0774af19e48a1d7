import { loadAddon } from '../platform/addon.js';
import type { Frame } from '../imaging/frame.js';
import type { ScoreMap } from '../imaging/grid.js';
import { BLOCK_PX, type Grid } from './extractor.js';
import type { GridName, Scan } from './scanner.js';
import { zoneOf } from './zones.js';

/** From a value to a score: straight from 0 to the knee, and from there on at `slope`. */
export interface Scale {
  knee: number;
  kneeScore: number;
  slope: number;
}

export interface LayerSource {
  grid: GridName;
  feature: number;
  /** Divide by the frame's own roughness, which suits material whose grain varies from part to part. */
  relative?: boolean;
  /** Its windows are so small that it shows a defect's true extent. */
  sharp?: boolean;
}

/** One kind of evidence. The score map is the highest of the layers at each place. */
export interface Layer extends LayerSource, Scale {
  /** Weights below 1 for the zones along the sides and along the ends in which good material is busier. */
  zones?: { across: number[]; down: number[] };
}

export function toScore(value: number, { knee, kneeScore, slope }: Scale): number {
  return value < knee ? (value * kneeScore) / knee : kneeScore + (value - knee) * slope;
}

export function fromScore(score: number, { knee, kneeScore, slope }: Scale): number {
  return score < kneeScore ? (score * knee) / kneeScore : knee + (score - kneeScore) / slope;
}

interface FusionAddon {
  /** Raises each cell of `map` to the layer's score of the grid's cell there, and gives the map's peak. */
  raiseScores(
    map: ScoreMap,
    grid: Grid,
    layer: Layer,
    columnWeights: Float32Array,
    rowWeights: Float32Array,
  ): number;
}

function fillWeights(
  weights: Float32Array,
  gain: number,
  zones: number[] | undefined,
  cellPx: number,
  first: number,
  last: number,
) {
  if (!zones) weights.fill(gain);
  else
    for (let cell = 0; cell < weights.length; cell++)
      weights[cell] = gain * zones[zoneOf(cell, cellPx, first, last)];
}

/** Turns scans into score maps. Each map writes over the last. */
export class Fusion {
  /** The last map's highest value. */
  peak = 0;
  /** Its values as the sharp layers alone give them; null if there are none. */
  sharpValues: Float32Array | null = null;
  readonly #addon = loadAddon() as FusionAddon;
  readonly #layers: Layer[];
  #map: ScoreMap = { columns: 0, rows: 0, cellPx: 0, values: new Float32Array() };
  #columnWeights = new Float32Array();
  #rowWeights = new Float32Array();

  constructor(layers: Layer[]) {
    this.#layers = layers;
  }

  fuse(scan: Scan, { width, height }: Frame): ScoreMap {
    const cellPx = Math.min(...this.#layers.map((layer) => scan.grid(layer.grid).cellPx));
    const [columns, rows] = [Math.ceil(width / cellPx), Math.ceil(height / cellPx)];
    if (this.#map.columns !== columns || this.#map.rows !== rows || this.#map.values.length === 0) {
      this.#map = { columns, rows, cellPx, values: new Float32Array(columns * rows) };
      if (this.#layers.some((layer) => layer.sharp)) this.sharpValues = new Float32Array(columns * rows);
      [this.#columnWeights, this.#rowWeights] = [new Float32Array(columns), new Float32Array(rows)];
    }
    this.#map.values.fill(0);
    for (const layer of this.#layers) if (layer.sharp) this.#raise(layer, scan);
    this.sharpValues?.set(this.#map.values);
    for (const layer of this.#layers) if (!layer.sharp) this.#raise(layer, scan);
    if (scan.mask) this.#blankUninspected(scan.mask, scan.blocks.columns);
    return this.#map;
  }

  #raise(layer: Layer, scan: Scan): void {
    const grid = scan.grid(layer.grid);
    const { left, top, right, bottom } = scan.extent;
    const gain = layer.relative ? 1 / scan.roughness : 1;
    fillWeights(this.#columnWeights, gain, layer.zones?.across, grid.cellPx, left, right);
    fillWeights(this.#rowWeights, gain, layer.zones?.down, grid.cellPx, top, bottom);
    this.peak = this.#addon.raiseScores(this.#map, grid, layer, this.#columnWeights, this.#rowWeights);
  }

  /** Faults of the outline lie outside the material, and keep their score. */
  #blankUninspected(mask: Uint8Array, blockColumns: number): void {
    const { columns, rows, cellPx, values } = this.#map;
    for (let y = 0; y < rows; y++) {
      const first = Math.floor((y * cellPx) / BLOCK_PX) * blockColumns;
      for (let x = 0, at = y * columns; x < columns; x++, at++) {
        if (values[at] === 0 && mask[first + Math.floor((x * cellPx) / BLOCK_PX)] === 0)
          values[at] = -Infinity;
      }
    }
  }
}
