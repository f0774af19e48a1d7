import { mkdir, readdir, readFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { unlessMissing } from '../platform/errors.js';
import { readRecipe, RECIPE_EXTENSION, saveRecipe, type Recipe } from './recipe.js';
import { recipePath } from './store.js';

/*
 * A PLC asks for a recipe by name, so a new version takes the place of NAME.recipe. Every version is also kept,
 * as versions/NAME/1.recipe and so on.
 */

function versionPath(recipesDir: string, name: string, version: number): string {
  const folder = basename(recipePath(recipesDir, name), RECIPE_EXTENSION);
  return join(recipesDir, 'versions', folder, `${version}${RECIPE_EXTENSION}`);
}

async function namesIn(folder: string): Promise<string[]> {
  const files = (await readdir(folder).catch(unlessMissing)) ?? [];
  return files
    .filter((file) => /^[^.]/.test(file) && file.endsWith(RECIPE_EXTENSION))
    .map((file) => basename(file, RECIPE_EXTENSION));
}

async function versionsOf(recipesDir: string, name: string): Promise<number[]> {
  const names = await namesIn(dirname(versionPath(recipesDir, name, 0)));
  return names
    .map(Number)
    .filter(Number.isInteger)
    .sort((a, b) => a - b);
}

export async function listRecipes(recipesDir: string): Promise<{ name: string; versions: number[] }[]> {
  const names = (await namesIn(recipesDir)).sort();
  return Promise.all(
    names.map(async (name) => ({ name, versions: await versionsOf(recipesDir, name).catch(() => []) })),
  );
}

export async function readVersion(recipesDir: string, name: string, version?: number): Promise<Recipe> {
  const path = version === undefined ? recipePath(recipesDir, name) : versionPath(recipesDir, name, version);
  return { ...(await readRecipe(path)), name };
}

export async function findVersion(
  recipesDir: string,
  { name, bytes }: Pick<Recipe, 'name' | 'bytes'>,
): Promise<number | null> {
  for (const version of (await versionsOf(recipesDir, name)).reverse()) {
    if (bytes.equals(await readFile(versionPath(recipesDir, name, version)))) return version;
  }
  return null;
}

/** Gives the version's number. */
export async function keepVersion(
  recipesDir: string,
  recipe: Pick<Recipe, 'name' | 'bytes'>,
): Promise<number> {
  const known = await findVersion(recipesDir, recipe);
  if (known !== null) return known;
  const version = ((await versionsOf(recipesDir, recipe.name)).at(-1) ?? 0) + 1;
  const path = versionPath(recipesDir, recipe.name, version);
  await mkdir(dirname(path), { recursive: true });
  await saveRecipe(path, recipe.bytes);
  return version;
}

/** Makes this the recipe of its name, and gives its version. The file that it replaces becomes a version first. */
export async function installVersion(recipesDir: string, recipe: Recipe): Promise<number> {
  const path = recipePath(recipesDir, recipe.name);
  const bytes = await readFile(path).catch(unlessMissing);
  if (bytes) await keepVersion(recipesDir, { name: recipe.name, bytes });
  const version = await keepVersion(recipesDir, recipe);
  await saveRecipe(path, recipe.bytes);
  return version;
}
