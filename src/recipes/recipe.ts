import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { z } from 'zod';
import { DETECTORS, METHODS } from '../inspection/detectors/table.js';
import { modelSchema, type Model } from '../inspection/model.js';
import { writeDurably } from '../platform/durable-write.js';
import { failAs } from '../platform/errors.js';
import { MIGRATIONS } from './migrations.js';

export const RECIPE_EXTENSION = '.recipe';
const FORMAT = 'flawline-recipe';
const VERSION = MIGRATIONS.length + 1;
const HASH_DIGITS = 16;
const REMEDY = 'Restore it or train it again.';
const utf8 = new TextDecoder();

export interface Recipe {
  name: string;
  /** The start of the SHA-256 of the model as it is stored, so neither a new name nor a migration changes it. */
  hash: string;
  bytes: Buffer;
  model: Model;
}

const envelope = z.object({
  format: z.literal(FORMAT),
  version: z.int().min(1),
  sha256: z.string(),
  model: z.unknown(),
});

function digest(model: unknown): string {
  return createHash('sha256')
    .update(JSON.stringify(model ?? null))
    .digest('hex');
}

function readModel(version: number, stored: unknown): Model {
  const model = MIGRATIONS.slice(version - 1).reduce((older, migrate) => migrate(older as never), stored);
  const { method } = z.object({ method: z.enum(METHODS) }).parse(model);
  return modelSchema.extend(DETECTORS[method].recipeShape).parse(model) as Model;
}

export function parseRecipe(name: string, bytes: Uint8Array): Recipe {
  function orDamaged<Value>(read: () => Value): Value {
    try {
      return read();
    } catch (cause) {
      throw new Error(`The recipe ${name} is damaged, or is no recipe. ${REMEDY}`, { cause });
    }
  }
  const { version, sha256, model: stored } = orDamaged(() => envelope.parse(JSON.parse(utf8.decode(bytes))));
  if (version > VERSION)
    throw new Error(
      `The recipe ${name} has format ${version}; this Flawline reads up to ${VERSION}. Upgrade Flawline.`,
    );
  if (digest(stored) !== sha256)
    throw new Error(`The recipe ${name} is damaged: its checksum does not match. ${REMEDY}`);
  const model = orDamaged(() => readModel(version, stored));
  return { name, hash: sha256.slice(0, HASH_DIGITS), bytes: Buffer.from(bytes), model };
}

export async function readRecipe(path: string): Promise<Recipe> {
  const bytes = await readFile(path).catch(failAs(`Cannot read the recipe ${path}`));
  return parseRecipe(basename(path, RECIPE_EXTENSION), bytes);
}

export function createRecipe(name: string, model: Model): Recipe {
  const file = { format: FORMAT, version: VERSION, sha256: digest(model), model };
  return parseRecipe(name, Buffer.from(`${JSON.stringify(file)}\n`));
}

/** A reader, or a start after a power cut, finds the old file or the new one, never a part. */
export async function saveRecipe(path: string, bytes: Buffer): Promise<void> {
  await writeDurably(path, bytes).catch(failAs(`Cannot write the recipe ${path}`));
}

export async function writeRecipe(path: string, model: Model): Promise<Recipe> {
  const recipe = createRecipe(basename(path, RECIPE_EXTENSION), model);
  await saveRecipe(path, recipe.bytes);
  return recipe;
}
