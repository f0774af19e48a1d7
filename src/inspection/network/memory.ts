/* The patches that a recipe keeps, so that its network can learn more without forgetting. */
import { z } from 'zod';
import { createGrid } from '../../imaging/grid.js';
import { numbers } from '../plan.js';
import type { DefectPatch, Patch } from './patches.js';

/** Contrast is stored in steps that grow with it: this many for each unit of its inverse sinh, in half grains. */
const STEPS_PER_UNIT = 24;
const NOT_INSPECTED = -128;

const patchSchema = z.strictObject({
  columns: z.int().min(1),
  grain: z.number().positive(),
  /** Base64 of one signed byte for each pixel. */
  contrast: z.string(),
});

const defectSchema = patchSchema.extend({
  /** The lengths of the runs of pixels that are in turn not marked and marked. */
  marked: numbers,
  class: z.string().nullable(),
});

export const memorySchema = z.strictObject({
  /** The training steps that the network has had. */
  steps: z.int(),
  good: patchSchema.array().min(1),
  /** Of frames that the network never learns from, around their highest scores. They show how far its scores move. */
  held: patchSchema.array().min(1),
  /** Around the highest scores of frames that were labelled as false rejects. */
  accepted: patchSchema.array(),
  defects: defectSchema.array(),
});

export type Memory = z.infer<typeof memorySchema>;

export function packPatch({ contrast: { columns, values }, grain }: Patch): z.infer<typeof patchSchema> {
  const steps = Int8Array.from(values, (value) => {
    const step = Math.round(STEPS_PER_UNIT * Math.asinh((2 * value) / grain));
    return Number.isNaN(step) ? NOT_INSPECTED : Math.min(Math.max(step, -127), 127);
  });
  return { columns, grain, contrast: Buffer.from(steps.buffer).toString('base64') };
}

export function unpackPatch({ columns, grain, contrast }: z.infer<typeof patchSchema>): Patch {
  const steps = Int8Array.from(Buffer.from(contrast, 'base64'));
  const grid = createGrid({ columns, rows: steps.length / columns, cellPx: 1 });
  steps.forEach((step, at) => {
    grid.values[at] =
      step === NOT_INSPECTED ? NaN : Math.max((Math.sinh(step / STEPS_PER_UNIT) * grain) / 2, -1);
  });
  return { contrast: grid, grain };
}

export function packDefect(patch: DefectPatch): z.infer<typeof defectSchema> {
  const runs = [0];
  for (const mark of patch.marked) {
    if (mark === runs.length % 2) runs.push(0);
    runs[runs.length - 1]++;
  }
  return { ...packPatch(patch), marked: runs, class: patch.class };
}

export function unpackDefect(stored: z.infer<typeof defectSchema>): DefectPatch {
  const marked = Uint8Array.from(stored.marked.flatMap((length, run) => Array<number>(length).fill(run % 2)));
  return { ...unpackPatch(stored), marked, class: stored.class };
}
