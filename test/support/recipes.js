import { join } from 'node:path';
import { readRecipe, writeRecipe } from '#dist/recipes/recipe.js';

const { model } = await readRecipe(join(import.meta.dirname, '../golden/1/recipes/area.recipe'));

/** Writes a valid recipe for each name, each with a hash of its own, and gives them by name. */
export async function writeRecipes(folder, names) {
  const recipes = {};
  for (const [index, name] of names.entries())
    recipes[name] = await writeRecipe(join(folder, `${name}.recipe`), { ...model, threshold: 100 + index });
  return recipes;
}
