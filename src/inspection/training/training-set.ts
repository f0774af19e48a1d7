import { setImmediate as yieldToEvents } from 'node:timers/promises';
import type { Frame, FrameSet } from '../../imaging/frame.js';
import { isInspected } from '../../imaging/grid.js';
import { readAhead } from '../../platform/read-ahead.js';
import { framesPerIndependent } from '../calibration/neighbours.js';
import { BLOCK_PX } from '../extractor.js';
import type { Measurement } from '../model.js';
import type { Channel } from '../plan.js';
import { Scanner, type Scan } from '../scanner.js';
import { FeatureSample } from './feature-sample.js';

export const FOLDS = 5;
/** A run of neighbours is this many times as long as they overlap, so that few of them touch another run. */
const RUN_SPANS = 4;
const CACHE_BYTES = 32 * 2 ** 20;

export type Progress = (stage: string, done: number, total: number) => void;

/** Goes through some good frames, or through those with these indices. */
export type Pass = (visit: (frame: Frame, index: number) => unknown, indices?: number[]) => Promise<void>;

/** Shows progress, lets other work run, and throws if the training has been cancelled. */
export type Reporter = (...progress: Parameters<Progress>) => Promise<void>;

export function createReporter(onProgress?: Progress, signal?: AbortSignal): Reporter {
  return async (...progress) => {
    onProgress?.(...progress);
    await yieldToEvents();
    signal?.throwIfAborted();
  };
}

/** The same frames, of which the first that are read stay in memory. Decoding a file takes longer than most passes. */
export function withCache(frames: FrameSet): FrameSet {
  const kept = new Map<number, Frame>();
  let roomBytes = CACHE_BYTES;
  const read = async (index: number) => {
    const frame = kept.get(index) ?? (await frames.read(index));
    if (!kept.has(index) && frame.pixels.byteLength <= roomBytes) {
      kept.set(index, frame);
      roomBytes -= frame.pixels.byteLength;
    }
    return frame;
  };
  return { names: frames.names, classes: frames.classes, read };
}

/** The good frames, and passes over them. */
export class TrainingSet {
  readonly all: number[];
  /** For each frame, the number of its class. */
  readonly classes: number[];
  /** For each frame, its fold. */
  folds: number[];
  /** This many frames that follow each other in the recording show about the same material. */
  #span = 1;

  /** `places` has each frame's place in the recording. */
  constructor(
    readonly frames: FrameSet & { places: number[] },
    readonly report: Reporter = createReporter(),
  ) {
    this.all = [...frames.names.keys()];
    const names = [...new Set(frames.classes)];
    this.classes = this.all.map((index) => (frames.classes ? names.indexOf(frames.classes[index]) : 0));
    this.folds = this.split(FOLDS);
  }

  inRecordedOrder(indices = this.all): number[] {
    return indices.toSorted((a, b) => this.frames.places[a] - this.frames.places[b]);
  }

  /** From several measures of each frame, sees whether neighbours overlap. Splits then keep them on one side. */
  keepNeighboursTogether(measures: number[][]): void {
    this.#span = framesPerIndependent(this.inRecordedOrder().map((index) => measures[index]));
    this.folds = this.split(FOLDS);
  }

  /** For each frame, one of so many parts. Each class is spread evenly over them. */
  split(parts: number): number[] {
    const partOf: number[] = [];
    for (const members of this.byClass(this.all)) {
      const overlap = this.#span > 1;
      // Several runs to a part, where there are enough frames, so that each part has some of all the material.
      const rounds = overlap ? Math.max(Math.floor(members.length / (parts * RUN_SPANS * this.#span)), 1) : 1;
      (overlap ? this.inRecordedOrder(members) : members).forEach(
        (index, rank) => (partOf[index] = Math.floor((rank * parts * rounds) / members.length) % parts),
      );
    }
    return partOf;
  }

  byClass(indices: number[]): number[][] {
    return [...new Set(this.classes)].map((name) => indices.filter((index) => this.classes[index] === name));
  }

  async read(stage: string, indices: number[], visit: (frame: Frame, index: number) => void): Promise<void> {
    let done = 0;
    for await (const [index, frame] of readAhead(indices, (at) => this.frames.read(at))) {
      visit(frame, index);
      await this.report(stage, ++done, indices.length);
    }
  }

  async scan(
    stage: string,
    measurement: Measurement,
    indices: number[],
    visit: (scan: Scan, index: number) => void,
  ): Promise<void> {
    using scanner = new Scanner(measurement);
    await this.read(stage, indices, (frame, index) => visit(scanner.scan(frame), index));
  }

  /** A sample of each channel's features. `visit` sees every scan too. */
  async sample(
    stage: string,
    base: Measurement,
    sources: { channel: Channel; insetPx?: number }[],
    visit?: (scan: Scan, index: number) => void,
  ): Promise<FeatureSample[]> {
    const channels = sources.map((source) => source.channel);
    const samples = channels.map(() => new FeatureSample(this.all.length));
    await this.scan(stage, { ...base, channels }, this.all, (scan, index) => {
      samples.forEach((sample, channel) =>
        sample.add(index, scan.grid(channel), inspectedIn(scan, sources[channel].insetPx)),
      );
      visit?.(scan, index);
    });
    return samples;
  }
}

/** Whether a pixel is inspected, and lies `insetPx` inside the material. Its middle half always counts. */
export function inspectedIn({ mask, extent }: Scan, insetPx = 0): (x: number, y: number) => boolean {
  const within = (block: number, first: number, last: number) =>
    Math.min(block - first, last - block) >= Math.min(insetPx / BLOCK_PX, (last - first) >> 2);
  return (x, y) => {
    const [column, row] = [Math.floor(x / BLOCK_PX), Math.floor(y / BLOCK_PX)];
    const inside = within(column, extent.left, extent.right) && within(row, extent.top, extent.bottom);
    return inside && isInspected(mask, column, row);
  };
}
