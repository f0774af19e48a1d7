import type { Frame } from '../imaging/frame.js';
import type { Grid, Mask } from '../imaging/grid.js';
import { loadAddon } from '../platform/addon.js';
import type { Plan } from './plan.js';

export const BLOCK_PX = 8;

export interface ExtractorOptions {
  /** The result is the same for any number. */
  threads?: number;
  /** One of `instructionSets()`; the fastest by default. */
  instructionSet?: string;
}

interface NativeExtractor {
  measureBlocks(frame: Frame): Grid[];
  extract(frame: Frame, mask: Uint8Array | null): void;
  close(): void;
}

interface ExtractorAddon {
  Extractor: new (plan: object, options: Required<ExtractorOptions>) => NativeExtractor;
  instructionSets: string[];
}

/** Those that this processor runs, fastest first; `plain` is the reference. */
export function instructionSets(): string[] {
  return (loadAddon() as ExtractorAddon).instructionSets;
}

/** Runs a plan over frames. Each extraction writes over the last one's grids. */
export class Extractor {
  readonly #native: NativeExtractor;
  #channels: Grid[] = [];

  constructor(
    { correction, channels }: Plan,
    { threads = 1, instructionSet = instructionSets()[0] }: ExtractorOptions = {},
  ) {
    const bytes = (map?: string) => map && Buffer.from(map, 'base64');
    const sensor = correction.sensor && {
      ...correction.sensor,
      dark: bytes(correction.sensor.dark),
      gain: bytes(correction.sensor.gain),
    };
    const decoded = channels.map(({ operator, ...channel }) => ({
      ...channel,
      operator: operator.kind === 'network' ? { ...operator, weights: bytes(operator.weights) } : operator,
    }));
    const plan = { correction: { ...correction, sensor }, channels: decoded };
    this.#native = new (loadAddon() as ExtractorAddon).Extractor(plan, { threads, instructionSet });
  }

  /** Each block's mean grey level, 0 to 255, with sensor and shading corrected; then its hues, if planned. */
  measureBlocks(frame: Frame): Grid {
    const [blocks, ...channels] = this.#native.measureBlocks(frame);
    this.#channels = channels;
    return blocks;
  }

  /** Follows `measureBlocks` of the same frame. A window that touches a block whose `mask` is 0 gives NaN. */
  extract(frame: Frame, mask: Mask | null = null): Grid[] {
    this.#native.extract(frame, mask?.values ?? null);
    return this.#channels;
  }

  /** Frees the working memory and the threads now, which the garbage collector cannot see. */
  close(): void {
    this.#native.close();
  }
}
