import { openDefectFolder } from '../imaging/files/defect-folder.js';
import { openTrainingFolders, type FolderOptions } from '../imaging/files/training-folders.js';
import type { ProposedPlace } from '../inspection/training/known-defects.js';
import type { TrainingOptions } from '../inspection/training/options.js';
import { train } from '../inspection/training/train.js';
import type { Progress } from '../inspection/training/training-set.js';
import { progress } from './progress.js';
import type { TrainingFlags } from './training-options.js';

/** Numbers the stages, since some come more than once. */
export function showStages(): Progress {
  let last = { stage: '', step: 0, done: 0 };
  return (stage, done, total) => {
    if (stage !== last.stage || done < last.done) last = { stage, step: last.step + 1, done };
    last.done = done;
    progress.show(`Step ${last.step}, ${stage.toLowerCase()}`, done, total);
  };
}

export const placeFields = (proposed: ProposedPlace[]) =>
  proposed.map(({ name, box }) => ({ file: name, box }));

/** Trains on these folders, for `train` and `eval`. Unreadable files are reported at once, and left out. */
export async function learnFolders(folders: string[], flags: TrainingFlags, options: TrainingOptions) {
  const problems: string[] = [];
  const reading = (bits: number | undefined): FolderOptions => ({
    bits,
    onProblem(message) {
      problems.push(message);
      progress.warn(message);
    },
    onProgress: (done, total) => progress.show('Checking the files', done, total),
  });
  const open = (some: string[], bits: number | undefined) => openTrainingFolders(some, reading(bits));
  const good = await open(folders, flags.bits);
  const bits = flags.bits ?? good.likelyBits;
  if (bits !== flags.bits) {
    progress.warn(
      `The images use only the low ${bits ?? 16} of their 16 bits, so that is taken as the camera's depth. If it has more, give --bits.`,
    );
  }
  // Dark frames must not choose a depth of their own.
  const reference = async (folder?: string) =>
    folder === undefined ? undefined : open([folder], bits ?? 16);
  const references = {
    dark: await reference(flags.dark),
    flat: await reference(flags.flat),
    empty: await reference(flags.empty),
    defects:
      flags.defects === undefined ? undefined : await openDefectFolder(flags.defects, reading(bits ?? 16)),
  };
  const { model, report } = await train(good, { ...options, ...references }, showStages());
  progress.end();
  return {
    model: bits === undefined ? model : { ...model, fileBits: bits, sampleBits: undefined },
    report,
    problems,
  };
}
