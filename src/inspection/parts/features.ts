import { spreadOver } from '../../imaging/grid.js';
import type { Features } from './model.js';
import type { Probe } from './symmetry.js';

/** A level is stored in this many counts for that of the part. */
export const COUNTS_PER_LEVEL = 100;
/** A feature may lie this far from its place. */
const PLAY_PX = 1.5;
/** Whether a feature is near is listed for squares of this side. */
const NEAR_PX = 8;

/** The marks that all parts have, such as printed bars, in the part's own coordinates. */
export class FixedFeatures {
  readonly #lows: Uint8Array;
  readonly #highs: Uint8Array;
  readonly #near: Uint8Array;

  constructor(private readonly features: Features) {
    const { columns, stepPx } = features;
    const levels = new Uint8Array(Buffer.from(features.levels, 'base64'));
    const play = Math.ceil(PLAY_PX / stepPx);
    this.#lows = spreadOver(levels, columns, play, Math.min);
    this.#highs = spreadOver(levels, columns, play, Math.max);
    const marked = levels.map((level) => Number(level !== COUNTS_PER_LEVEL));
    this.#near = spreadOver(marked, columns, play + Math.ceil(NEAR_PX / stepPx), Math.max);
  }

  /** Whether one lies within a block of this place. */
  isNear(u: number, v: number): boolean {
    return this.#near[this.#cellOf(u, v)] === 1;
  }

  /** The level that a feature gives this place, relative to the part's. Along its edge, that is the nearest to `seen`. */
  levelAt(u: number, v: number, seen: number): number {
    const cell = this.#cellOf(u, v);
    return (
      Math.min(Math.max(COUNTS_PER_LEVEL * seen, this.#lows[cell]), this.#highs[cell]) / COUNTS_PER_LEVEL
    );
  }

  #cellOf(u: number, v: number): number {
    const { left, top, stepPx, columns } = this.features;
    const column = Math.min(Math.max(((u - left) / stepPx) | 0, 0), columns - 1);
    return (
      Math.min(Math.max(((v - top) / stepPx) | 0, 0), this.#near.length / columns - 1) * columns + column
    );
  }
}

/** The places of the features. */
export function probesOf({ left, top, stepPx, columns, levels }: Features): Probe[] {
  const probes: Probe[] = [];
  Buffer.from(levels, 'base64').forEach((counts, at) => {
    const [u, v] = [left + ((at % columns) + 0.5) * stepPx, top + (Math.floor(at / columns) + 0.5) * stepPx];
    if (counts !== COUNTS_PER_LEVEL) probes.push({ u, v, level: counts / COUNTS_PER_LEVEL });
  });
  return probes;
}
