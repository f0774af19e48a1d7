import { isShapeFault } from '../../contract/verdict.js';
import type { FrameSet } from '../../imaging/frame.js';
import { Inspector } from '../../inspection/inspector.js';
import { lostSensitivity } from '../../inspection/painted/comparison.js';
import { canLearnDefects } from '../../inspection/training/known-defects.js';
import { acceptFrames, learnDefects } from '../../inspection/training/revise.js';
import type { Recipe } from '../../recipes/recipe.js';
import type { ReviewedPart, Trial } from '../types.js';
import type { Archive } from './archive.js';
import type { MarkedPart, Marks } from './marks.js';

/** Of rejects and of passes each, besides every marked frame. */
const RECENT_FRAMES = 100;

export type Named = Pick<Recipe, 'name' | 'model'>;

/** The marked false rejects of this recipe that it still rejects, but for their shape, which only a tolerance changes. */
async function unlearnt(marks: Marks, { name, model }: Named): Promise<MarkedPart[]> {
  using inspector = new Inspector(model);
  const parts: MarkedPart[] = [];
  for await (const [part, frame] of marks.withFrames(
    marks.all.filter(({ mark, recipe }) => mark.kind === 'good' && recipe === name),
  )) {
    const { verdict, defects } = inspector.inspect(frame, part.hidden);
    if (verdict === 'reject' && !defects.some(isShapeFault)) parts.push(part);
  }
  return parts;
}

const framesOf = (marks: Marks, parts: MarkedPart[]): FrameSet => ({
  names: parts.map(({ part_id }) => part_id),
  read: (index) => marks.frame(parts[index]),
});

const defectsOf = (marks: Marks, { name, model }: Named) =>
  canLearnDefects(model)
    ? marks.all.filter(({ mark, recipe }) => mark.kind === 'defect' && recipe === name)
    : [];

/** Learns the true defects that were marked under this recipe's name, unless the frame's size has changed since. */
export async function learnTrueDefects({ marks }: Archive, recipe: Named) {
  const { frameSize } = recipe.model;
  const parts: MarkedPart[] = [];
  for await (const [part, { width, height }] of marks.withFrames(defectsOf(marks, recipe))) {
    if (!frameSize || (width === frameSize.width && height === frameSize.height)) parts.push(part);
  }
  if (parts.length === 0) return { model: recipe.model, count: 0 };
  const { model, proposed } = await learnDefects(recipe.model, framesOf(marks, parts));
  return { model, count: proposed.filter(({ box }) => box).length };
}

export async function learnFalseRejects({ marks }: Archive, active: Named) {
  const parts = await unlearnt(marks, active);
  if (parts.length === 0)
    throw new Error(
      'No marked false reject is left to learn from. For a part whose shape is rejected, teach again with a wider tolerance.',
    );
  const frames = framesOf(marks, parts);
  const model = await acceptFrames(active.model, frames);
  return { model, count: parts.length, lostSensitivity: await lostSensitivity(active.model, model, frames) };
}

/** Known defects first, so that they lead the list of changes. */
async function partsToTry(archive: Archive, recipe: string): Promise<ReviewedPart[]> {
  const records = [...archive.marks.all].sort((a, b) => a.mark.kind.localeCompare(b.mark.kind));
  const parts = records.map((record) => archive.review(record));
  for (const verdict of ['reject', 'pass'] as const) {
    const { records } = await archive.log.page({ verdict, recipe, kept: true }, RECENT_FRAMES);
    parts.push(...records.map((record) => archive.review(record)).filter(({ mark }) => !mark));
  }
  return parts;
}

/** Judges the marked frames, and the recent ones of the active recipe, by that recipe and by the candidate. */
export async function tryRecipe(archive: Archive, candidate: Named, active?: Named): Promise<Trial> {
  using present = active && new Inspector(active.model);
  using next = new Inspector(candidate.model);
  const trial: Trial = {
    checked: 0,
    changes: [],
    known_defects: 0,
    lost_defects: 0,
    passed_defects: [],
    unreadable: [...archive.marks.unreadable],
  };
  for (const part of await partsToTry(archive, (active ?? candidate).name)) {
    const frame = await archive
      .frame(part)
      .catch(() => void trial.unreadable.push(`the picture of the part ${part.part_id}`));
    if (!frame) continue;
    const mark = part.mark?.kind ?? null;
    const { verdict: after, reason } = next.inspect(frame, part.hidden);
    const { boot_id, seq, part_id } = part;
    let before = present?.inspect(frame, part.hidden).verdict ?? part.verdict;
    // A defect that was caught once counts as lost, also if the active recipe passes it already.
    if (mark === 'defect' && before === 'pass' && after === 'pass') before = part.verdict;
    trial.checked++;
    // Another material's defect is stopped for being that, which proves nothing.
    if (mark === 'defect' && (part.recipe === candidate.name || reason === 'ok' || reason === 'defect'))
      trial.known_defects++;
    if (mark === 'defect' && after === 'pass') trial.passed_defects.push({ boot_id, seq, part_id });
    if (before === after) continue;
    if (mark === 'defect' && after === 'pass') trial.lost_defects++;
    trial.changes.push({ boot_id, seq, part_id, before, after, mark });
  }
  return trial;
}
