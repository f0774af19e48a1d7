import { setImmediate as yieldToEvents } from 'node:timers/promises';
import type { Frame } from '../imaging/frame.js';
import { train } from '../inspection/training/train.js';
import { writeRecipe, type Recipe } from '../recipes/recipe.js';
import { recipePath } from '../recipes/store.js';
import type { Material } from '../simulator/surfaces.js';
import { photograph } from './simulated-line.js';

export const TRAINING_FRAMES = 40;
const FALSE_REJECT_RATE = 0.002;

/** Learns a material from good pieces that never appear on the simulated line. */
export async function teach(material: Material, recipesDir: string, signal: AbortSignal): Promise<Recipe> {
  const names = Array.from({ length: TRAINING_FRAMES }, (_, index) => `${material} ${index + 1}`);
  const frames: Frame[] = [];
  const read = async (index: number) => {
    // Training is synchronous between frames, and Ctrl-C must get through.
    await yieldToEvents();
    signal.throwIfAborted();
    return (frames[index] ??= photograph(material, -1 - index));
  };
  const { model } = await train({ names, read }, { falseRejectRate: FALSE_REJECT_RATE });
  return writeRecipe(recipePath(recipesDir, material), model);
}
