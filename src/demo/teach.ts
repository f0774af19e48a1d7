import type { Frame } from '../imaging/frame.js';
import { train } from '../inspection/training/train.js';
import { writeRecipe, type Recipe } from '../recipes/recipe.js';
import { recipePath } from '../recipes/store.js';

export const TRAINING_FRAMES = 40;
const FALSE_REJECT_RATE = 0.002;
/** Generated material is easy, and the demo should start soon. */
const STEPS = 200;

/** Learns a recipe from generated frames. Gives nothing if `signal` aborts meanwhile. */
export async function teach(
  name: string,
  photograph: (index: number) => Frame,
  recipesDir: string,
  signal: AbortSignal,
): Promise<Recipe | undefined> {
  const names = Array.from({ length: TRAINING_FRAMES }, (_, index) => `${name} ${index + 1}`);
  const frames: Frame[] = [];
  const read = (index: number) => Promise.resolve((frames[index] ??= photograph(index)));
  try {
    const { model } = await train(
      { names, read },
      { falseRejectRate: FALSE_REJECT_RATE, methodOptions: { steps: STEPS }, signal },
    );
    return await writeRecipe(recipePath(recipesDir, name), model);
  } catch (error) {
    if (signal.aborted) return undefined;
    throw error;
  }
}
