import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { z } from 'zod';
import { writeDurably } from '../platform/durable-write.js';
import type { Model } from '../inspection/model.js';

export const RECIPE_EXTENSION = '.recipe';
const FORMAT = 'flawline-recipe';
const VERSION = 1;
const HASH_DIGITS = 16;

export interface Recipe {
  name: string;
  /** The start of the SHA-256 of the model: the same for the same content under any name. */
  hash: string;
  bytes: Buffer;
  model: Model;
}

const envelope = z.object({
  format: z.literal(FORMAT),
  version: z.int(),
  sha256: z.string(),
  model: z.unknown(),
});

function digest(model: unknown): string {
  return createHash('sha256')
    .update(JSON.stringify(model ?? null))
    .digest('hex');
}

export function parseRecipe(name: string, bytes: Uint8Array): Recipe {
  let file: z.infer<typeof envelope>;
  try {
    file = envelope.parse(JSON.parse(new TextDecoder().decode(bytes)));
  } catch (cause) {
    throw new Error(`The recipe ${name} is damaged, or is no recipe. Restore it or train it again.`, {
      cause,
    });
  }
  if (file.version !== VERSION) {
    throw new Error(
      `The recipe ${name} has format ${file.version}, and this Flawline reads ${VERSION}. Upgrade Flawline.`,
    );
  }
  if (digest(file.model) !== file.sha256) {
    throw new Error(
      `The recipe ${name} is damaged: its checksum does not match. Restore it or train it again.`,
    );
  }
  return {
    name,
    hash: file.sha256.slice(0, HASH_DIGITS),
    bytes: Buffer.from(bytes),
    model: file.model as Model,
  };
}

export async function readRecipe(path: string): Promise<Recipe> {
  const bytes = await readFile(path).catch((cause: unknown) => {
    throw new Error(`Cannot read the recipe ${path}: ${(cause as Error).message}`, { cause });
  });
  return parseRecipe(basename(path, RECIPE_EXTENSION), bytes);
}

export function createRecipe(name: string, model: Model): Recipe {
  const file = { format: FORMAT, version: VERSION, sha256: digest(model), model };
  return parseRecipe(name, Buffer.from(`${JSON.stringify(file)}\n`));
}

/** A reader, or a start after a power cut, finds the old file or the new one, never a part. */
export async function saveRecipe(path: string, bytes: Buffer): Promise<void> {
  await writeDurably(path, bytes).catch((cause: unknown) => {
    throw new Error(`Cannot write the recipe ${path}: ${(cause as Error).message}`, { cause });
  });
}

export async function writeRecipe(path: string, model: Model): Promise<Recipe> {
  const recipe = createRecipe(basename(path, RECIPE_EXTENSION), model);
  await saveRecipe(path, recipe.bytes);
  return recipe;
}
