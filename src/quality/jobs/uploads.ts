import { defectFields, materialFields } from '../../contract/verdict-fields.js';
import { atDepth } from '../../imaging/depth.js';
import { withImage } from '../../imaging/files/read.js';
import type { Frame } from '../../imaging/frame.js';
import { Inspector } from '../../inspection/inspector.js';
import type { Inspection } from '../../inspection/result.js';
import type { Recipe } from '../../recipes/recipe.js';
import type { Mark } from '../types.js';
import type { Archive } from './archive.js';
import { UPLOAD_BOOT_ID, type MarkedPart } from './marks.js';

export interface Upload {
  name: string;
  bytes: Uint8Array;
}

/** Fails unless the picture could have come from the recipe's camera. */
export async function inspectUpload(
  { name, bytes }: Upload,
  { model }: Pick<Recipe, 'model'>,
): Promise<{ frame: Frame; inspection: Inspection; ms: number }> {
  const frame = await withImage(name, (decoded) => atDepth(decoded, model), Buffer.from(bytes));
  using inspector = new Inspector(model);
  const startMs = performance.now();
  const inspection = inspector.inspect(frame);
  const taught = model.frameSize ? `${model.frameSize.width}x${model.frameSize.height}` : 'other sizes';
  if (inspection.reason === 'wrong_size')
    throw new Error(
      `${name} has ${frame.width}x${frame.height} pixels, and the recipe was taught on ${taught}.`,
    );
  return { frame, inspection, ms: performance.now() - startMs };
}

/** Keeps a picture as a marked part, with the verdict that the recipe gives it now. */
export async function markUpload(
  { marks }: Archive,
  upload: Upload,
  mark: Mark,
  recipe: Recipe,
  budgetMb: number,
): Promise<MarkedPart> {
  const { frame, inspection } = await inspectUpload(upload, recipe);
  const { verdict, reason, score, threshold, defects, defectCount, measures } = inspection;
  if (verdict === 'error')
    throw new Error(`${upload.name} cannot be judged: ${reason.replaceAll('_', ' ')}.`);
  const part: MarkedPart = {
    station: '',
    boot_id: UPLOAD_BOOT_ID,
    // The time keeps two uploads apart that run side by side.
    seq: Math.floor(100 * (performance.timeOrigin + performance.now())),
    ...{ captured_at: Date.now(), expires_at: Date.now(), latency_ms: 0, part_id: upload.name, lot: null },
    ...{ verdict, ok: verdict === 'pass', reason, detail: 'An uploaded picture.', score, threshold },
    ...{ defects, defect_count: defectCount, ...defectFields(defects.at(0)) },
    ...{ ...materialFields(measures), light: measures?.light ?? null, hidden: null },
    ...{ recipe: recipe.name, recipe_hash: recipe.hash, delivery: 'not_sent', delivered_by: null },
    ...{ late_verdict: null, late_score: null, evidence: null, mark },
  };
  await marks.set(part, frame, budgetMb);
  return part;
}
