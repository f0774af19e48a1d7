import type { FrameSize } from '../../imaging/frame.js';
import {
  createGrid,
  indexAt,
  isInspected,
  shapeOver,
  type Grid,
  type Mask,
  type ScoreMap,
} from '../../imaging/grid.js';
import { loadAddon } from '../../platform/addon.js';
import type { Layer, Model, Scale } from '../model.js';
import { zoneOf } from '../roi/zones.js';
import type { Scan } from '../scanner.js';

export function toScore(value: number, { knee, kneeScore, slope }: Scale): number {
  return value < knee ? (value * kneeScore) / knee : kneeScore + (value - knee) * slope;
}

export function fromScore(score: number, { knee, kneeScore, slope }: Scale): number {
  return score < kneeScore ? (score * knee) / kneeScore : knee + (score - kneeScore) / slope;
}

type FusedModel = Pick<Model, 'layers' | 'rules' | 'threshold' | 'minDefectPx'>;

/** native/extract/fusion.h describes it. */
interface FusionAddon {
  raiseScores(map: ScoreMap, grid: Grid, layer: Layer, across: Float32Array, down: Float32Array): number;
}

function multiply(values: Float32Array, factor: number): void {
  for (let at = 0; at < values.length; at++) values[at] *= factor;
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

/** Turns scans into score maps: the highest layer at each place. Each map writes over the last. */
export class Fusion<Fused extends FusedModel = FusedModel> {
  /** The last map's highest value. */
  peak = 0;
  /** The highest score of each layer in the last scan. */
  layerScores: number[] = [];
  /** The same map by the sharp layers alone; null if there are none. */
  sharpMap: ScoreMap | null = null;
  readonly #addon = loadAddon() as FusionAddon;
  #map = createGrid({ columns: 0, rows: 0, cellPx: 0 });
  #columnWeights = new Float32Array();
  #rowWeights = new Float32Array();

  constructor(protected readonly model: Fused) {}

  /** The last frame's score for comparing with any threshold: infinite if it fails at all of them. */
  get score(): number {
    return this.#pastLimits().length > 0 ? Infinity : this.peak;
  }

  /** A frame's score from those of its layers. */
  pool(layerScores: number[]): number {
    return Math.max(...layerScores);
  }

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
    this.#draw(scan);
    this.#pool();
    this.#enforceLimits(scan);
    if (scan.mask) blankUninspected(this.#map, scan.mask);
    return this.#map;
  }

  /** The score at which one layer fails a frame by itself. */
  protected get failingScore(): number {
    return this.model.threshold;
  }

  #draw(scan: Scan): void {
    const { layers } = this.model;
    // Layers that may stay hidden are drawn first for their scores, and wiped.
    const scores = (this.layerScores = layers.map((layer) => (layer.show ? this.#raise(layer, scan) : 0)));
    this.#map.values.fill(0);
    for (const sharp of [true, false]) {
      layers.forEach((layer, index) => {
        if (!layer.show && Boolean(layer.sharp) === sharp) scores[index] = this.#raise(layer, scan);
      });
      if (sharp) this.sharpMap?.values.set(this.#map.values);
    }
    const highest = Math.max(...scores);
    const shownFrom = { ifHighest: highest, ifFailing: Math.min(highest, this.failingScore) };
    for (const layer of layers.filter(({ show }, index) => show && scores[index] >= shownFrom[show])) {
      this.#raise(layer, scan);
      if (layer.sharp && this.sharpMap) this.#raise(layer, scan, this.sharpMap);
    }
  }

  /** Scales the maps so that their peak is the frame's score. */
  #pool(): void {
    const highest = Math.max(...this.layerScores);
    const factor = highest > 0 ? this.pool(this.layerScores) / highest : 1;
    this.peak = Math.fround(highest * factor);
    for (const map of factor === 1 ? [] : [this.#map, this.sharpMap]) {
      if (map) multiply(map.values, factor);
    }
  }

  #pastLimits() {
    return this.model.layers.filter(
      (layer, index): layer is Layer & { limit: number } =>
        layer.limit !== undefined && fromScore(this.layerScores[index], layer) > layer.limit,
    );
  }

  /** A layer past its limit scores the threshold times its excess. */
  #enforceLimits(scan: Scan): void {
    const { threshold, minDefectPx } = this.model;
    // Where the frame fails anyway, a wide layer would only blur the defect.
    if (this.peak > threshold && minDefectPx === 0) return;
    for (const layer of this.#pastLimits()) {
      const scale = { knee: layer.limit, kneeScore: threshold, slope: threshold / layer.limit };
      this.peak = Math.max(this.peak, this.#raise({ ...layer, ...scale }, scan));
    }
  }

  /** Draws one layer into the map, and gives its peak. */
  #raise(layer: Layer, scan: Scan, map = this.#map): number {
    const grid = scan.grid(layer.grid);
    const gain = layer.relative ? 1 / scan.roughness : 1;
    const fill = (weights: Float32Array, zones: number[] | undefined, first: number, last: number) => {
      const { zoneEndsBlocks } = this.model.rules;
      weights.fill(gain * (zones?.[zoneEndsBlocks.length] ?? 1));
      if (!zones) return;
      // From each end inwards, up to the interior.
      for (const step of [1, -1]) {
        for (let cell = step > 0 ? 0 : weights.length - 1; cell >= 0 && cell < weights.length; cell += step) {
          const zone = zoneOf(cell, grid.cellPx, first, last, zoneEndsBlocks);
          if (zone === zoneEndsBlocks.length) break;
          weights[cell] = gain * zones[zone];
        }
      }
    };
    fill(this.#columnWeights, layer.zones?.across, scan.extent.left, scan.extent.right);
    fill(this.#rowWeights, layer.zones?.down, scan.extent.top, scan.extent.bottom);
    return this.#addon.raiseScores(map, grid, layer, this.#columnWeights, this.#rowWeights);
  }
}
