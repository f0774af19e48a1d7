import type { ExtractorOptions } from '../inspection/extractor.js';
import { Inspector } from '../inspection/inspector.js';
import type { Inspection } from '../inspection/result.js';
import { parseRecipe, type Recipe } from '../recipes/recipe.js';
import type { AuditReader } from './reader.js';
import type { AuditFilter } from './search.js';
import type { AuditRecord } from './records.js';

export interface ReplayOptions {
  filter?: AuditFilter & { last?: number };
  /** Without one, each frame gets the recipe that judged it. */
  recipe?: Recipe;
  extractor?: ExtractorOptions;
}

/** A frame that cannot be replayed has a `problem`, and does not stop the others. */
export type Replayed = { record: AuditRecord } & (
  { inspection: Inspection; changed: boolean } | { problem: string }
);

/**
 * Inspects the kept frames again, oldest first. Each inspection blocks the calling thread, and writes over
 * the map of the one before.
 */
export async function* replay(
  reader: AuditReader,
  { filter, recipe, extractor }: ReplayOptions = {},
): AsyncGenerator<Replayed> {
  let current: { hash: string; inspector: Inspector } | undefined;

  function inspectorFor(record: AuditRecord): Inspector {
    const hash = recipe?.hash ?? record.recipe_hash;
    if (current?.hash !== hash) {
      const inspector = new Inspector((recipe ?? storedRecipe(reader, record)).model, extractor);
      current?.inspector.close();
      current = { hash, inspector };
    }
    return current.inspector;
  }

  try {
    for (const record of reader.records({ ...filter, kept: true })) {
      try {
        const frame = await reader.frame(record);
        if (!frame) continue;
        const inspection = inspectorFor(record).inspect(frame, record.hidden);
        yield { record, inspection, changed: inspection.verdict !== record.verdict };
      } catch (error) {
        yield { record, problem: (error as Error).message };
      }
    }
  } finally {
    current?.inspector.close();
  }
}

/** The recipe that gave this verdict. */
export function storedRecipe(reader: AuditReader, { recipe, recipe_hash }: AuditRecord): Recipe {
  const bytes = reader.recipeBytes(recipe_hash);
  if (!bytes) throw new Error(`The log has no copy of the recipe ${recipe} (${recipe_hash}).`);
  return parseRecipe(recipe, bytes);
}
