import { isDeepStrictEqual } from 'node:util';
import type { Config } from '../config/schema.js';
import { lumaAt, type Box, type Frame } from '../imaging/frame.js';
import type { Outcome, Part } from './part.js';

const TILES_A_SIDE = 3;
const SAMPLES_A_SIDE = 16;
/** Differences over this distance hold even a faint grain, and next to nothing of the lighting. */
const DETAIL_PX = 12;
const MIN_CORRELATION = 0.8;

/** The picture in tiles, and the defect: a narrow web may move before a background that fills its tiles. */
function patchesOf({ width, height }: Frame, defect: Box | undefined): Box[] {
  const tile = { width: width / TILES_A_SIDE, height: height / TILES_A_SIDE };
  const tiles = Array.from({ length: TILES_A_SIDE ** 2 }, (_, index) => ({
    ...tile,
    x: (index % TILES_A_SIDE) * tile.width,
    y: Math.floor(index / TILES_A_SIDE) * tile.height,
  }));
  return defect ? [...tiles, defect] : tiles;
}

/** A sparse sample of the fine detail in `patch`. */
function sampleDetail({ width, height, channels, pixels }: Frame, patch: Box): number[] {
  const place = (start: number, length: number, step: number, limit: number) =>
    Math.min(Math.floor(start + (step * length) / SAMPLES_A_SIDE), limit - DETAIL_PX - 2);
  const luma = (at: number) => lumaAt(pixels, channels, at);
  // Four pixels halve the noise.
  const block = (at: number) => luma(at) + luma(at + 1) + luma(at + width) + luma(at + width + 1);
  return Array.from({ length: SAMPLES_A_SIDE ** 2 }, (_, index) => {
    const x = place(patch.x, patch.width, index % SAMPLES_A_SIDE, width);
    const at = x + width * place(patch.y, patch.height, Math.floor(index / SAMPLES_A_SIDE), height);
    const level = (offset: number) => block(at + DETAIL_PX * offset);
    // A mixed difference is blind to whatever runs along either axis, such as a streak or the web's edge.
    return level(0) - level(1) - level(width) + level(width + 1);
  });
}

function dot(first: number[], second: number[]): number {
  return first.reduce((sum, value, index) => sum + value * second[index], 0);
}

/** False for a patch with nothing in it but noise: it could be moving. */
function isSameTexture(first: number[], second: number[]): boolean {
  return dot(first, second) > MIN_CORRELATION * Math.sqrt(dot(first, first) * dot(second, second));
}

/**
 * Tells when a reject only repeats the ones before it, because the line has stopped with a defect in view.
 * The defect's place proves nothing, for a streak along a moving web keeps its place too: the texture must
 * have stayed where it was, all over the picture. Passes and errors are never repeats.
 */
export class Standstill {
  private run: { sinceMs: number; recipeHash: string; patches: Box[]; samples: number[][] } | undefined;

  constructor(private readonly afterMs: number) {}

  isRepeat({ content, capturedMs, recipe }: Part, outcome: Outcome): boolean {
    if ('fault' in outcome || 'fault' in content) return false;
    if (outcome.verdict !== 'reject') {
      this.run = undefined;
      return false;
    }
    const sample = (patch: Box) => sampleDetail(content.frame, patch);
    const { run } = this;
    // Against the run's first frame, not the last, so that a creeping line counts as moving.
    if (run?.recipeHash === recipe.hash) {
      const samples = run.patches.map(sample);
      if (samples.every((patch, at) => isSameTexture(patch, run.samples[at]))) {
        // No camera gives the same numbers twice. That is a file played in a loop, and each time a new part.
        return capturedMs - run.sinceMs >= this.afterMs && !isDeepStrictEqual(samples, run.samples);
      }
    }
    const patches = patchesOf(content.frame, outcome.defects.at(0));
    this.run = { sinceMs: capturedMs, recipeHash: recipe.hash, patches, samples: patches.map(sample) };
    return false;
  }
}

/** A trigger is always answered, and a camera's pulse proves that the line moves. */
export function standstillFor({ mode, source, standstill_ms }: Config): Standstill | undefined {
  const isPulsed = source.type === 'v4l2' && source.hardware_trigger;
  return mode === 'continuous' && !isPulsed && standstill_ms > 0 ? new Standstill(standstill_ms) : undefined;
}
