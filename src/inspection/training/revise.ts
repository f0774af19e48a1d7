/* What a finished recipe can still learn, without the images that it was taught on. */
import type { FrameSet } from '../../imaging/frame.js';
import type { DefectSet } from '../../imaging/labels.js';
import { DETECTORS } from '../detectors/table.js';
import type { Model } from '../model.js';
import { canLearnDefects, inspectEach, placeDefects, type ProposedPlace } from './known-defects.js';
import { createReporter } from './training-set.js';

/** A model that passes these good frames, at the same threshold. */
export async function acceptFrames(
  model: Model,
  falseRejects: FrameSet,
  report = createReporter(),
): Promise<Model> {
  const refuseAny = (some: Model, refused: string[]) =>
    inspectEach(some, falseRejects, ({ verdict, reason }) => {
      if (refused.includes(verdict))
        throw new Error(`The recipe cannot learn from a frame that it finds ${reason}.`);
    });
  await refuseAny(model, ['error']);
  const revised = await DETECTORS[model.method].revise(model, { falseRejects }, report);
  await refuseAny(revised, ['error', 'reject']);
  return revised;
}

/** A model that is more sensitive to defects like these, if it can learn any. The threshold stays. */
export async function learnDefects(
  model: Model,
  given: DefectSet,
  report = createReporter(),
): Promise<{ model: Model; proposed: ProposedPlace[] }> {
  if (!canLearnDefects(model)) return { model, proposed: [] };
  const { defects, proposed } = await placeDefects(model, given);
  return { model: await DETECTORS[model.method].revise(model, { defects }, report), proposed };
}
