import type { FrameSet } from '../../imaging/frame.js';
import { DEFAULT_METHOD, DETECTORS, parseMethodOptions } from '../detectors/table.js';
import { checkTolerances } from '../frame-checks/learn-limits.js';
import type { TrainingOptions } from './options.js';
import { FEATURELESS, learnPreprocessing } from './preprocessing.js';
import type { Screening } from './screening.js';
import { TrainingSet, type Reporter } from './training-set.js';

export const MIN_TRAINING_FRAMES = 10;
const MIN_KEPT_FRACTION = 0.7;

/** Checks each class's distinct frames: those that were offered to the first fit, and those still `kept`. */
function checkCounts(given: FrameSet, screening: Screening, kept: FrameSet): void {
  const classes = new Set(given.classes ?? [undefined]);
  for (const name of classes) {
    const [found, count, keptCount] = [given, screening.offered, kept].map(
      (set) => set.names.filter((_, index) => set.classes?.[index] === name).length,
    );
    const of = classes.size > 1 ? ` of the class ${name ?? ''}` : '';
    const blanks = screening.leftOut.filter(({ reason }) => reason === 'blank').length;
    if (count < MIN_TRAINING_FRAMES && blanks > 2 * count) throw new Error(FEATURELESS);
    if (count < MIN_TRAINING_FRAMES) {
      const uncounted =
        count < found ? ', not counting copies, pictures of the same piece, and blank or stray ones' : '';
      throw new Error(
        `Training needs at least ${MIN_TRAINING_FRAMES} good images${of}, and found ${count || 'none'}${uncounted}.`,
      );
    }
    if (keptCount < MIN_KEPT_FRACTION * count) {
      throw new Error(
        `Of the ${count} images${of}, ${count - keptCount} are unlike the rest. Train on good material of one kind, or give each kind a folder.`,
      );
    }
  }
}

/** Starts afresh whenever frames are left out, so that the result is that of a folder without them. */
export async function fitGoodFrames(
  given: FrameSet,
  screening: Screening,
  options: TrainingOptions & { isDraft: boolean },
  report: Reporter,
) {
  const { method = DEFAULT_METHOD, defects, isDraft } = options;
  const detector = DETECTORS[method];
  const methodOptions = parseMethodOptions(method, options.methodOptions);
  for (;;) {
    const distinct = await screening.distinct();
    checkCounts(given, screening, distinct);
    const set = new TrainingSet(distinct, report);
    const { frameSize, mayShowBelt, ...base } = await learnPreprocessing(
      set,
      detector.minSidePx(methodOptions),
      options,
    );
    checkTolerances(options.tolerances ?? {}, base.area.part !== undefined);
    const fit = await detector.fit({ set, base, frameSize, options: methodOptions, defects, isDraft });
    if (!(fit instanceof Map)) return { ...fit, set, frameSize, mayShowBelt };
    for (const [index, reason] of fit) screening.leaveOut(distinct.places[index], reason);
  }
}
