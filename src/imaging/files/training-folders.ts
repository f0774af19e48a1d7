import { asValue } from '../../platform/errors.js';
import { readAhead } from '../../platform/read-ahead.js';
import { brightest, type FrameSet } from '../frame.js';
import { likelyBits, type Depth } from '../depth.js';
import { listOwnImages } from './folder.js';
import { readImage, withImage } from './read.js';

interface FolderOptions {
  /** As for `readImage`. Without it, the images together decide. */
  bits?: number | Depth;
  /** Hears of each file that cannot be read, and so is left out. */
  onProblem: (message: string) => void;
  onProgress?: (done: number, total: number) => void;
}

/** One picture that spans its whole range shows that a dark one beside it is just dark. */
const peakOf = (path: string) =>
  withImage(path, ({ depthIsOpen, frame }) => (depthIsOpen ? brightest(frame.pixels) : Infinity)).catch(
    asValue,
  );

/** The readable images of several folders, each a class of its own, and the one depth at which all are read. */
export async function openTrainingFolders(
  folders: string[],
  { bits: givenBits, onProblem, onProgress }: FolderOptions,
): Promise<FrameSet & { likelyBits?: number }> {
  const lists = await Promise.all(folders.map((folder) => listOwnImages(folder, onProblem)));
  const total = lists.flat().length;
  const names: string[] = [];
  const classes: string[] = [];
  let done = 0;
  let maxSample = 0;
  for (const [index, folder] of folders.entries()) {
    for await (const [path, peak] of readAhead(lists[index], peakOf)) {
      if (peak instanceof Error) onProblem(`${peak.message}. It is left out.`);
      else {
        maxSample = Math.max(maxSample, peak);
        names.push(path);
        classes.push(folder);
      }
      onProgress?.(++done, total);
    }
    if (!classes.includes(folder)) throw new Error(`The folder ${folder} holds no readable images.`);
  }
  const bits = givenBits ?? likelyBits(maxSample);
  return {
    names,
    classes,
    likelyBits: likelyBits(maxSample),
    read: (index) => readImage(names[index], bits),
  };
}
