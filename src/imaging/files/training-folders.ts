import { asValue } from '../../platform/errors.js';
import { readAhead } from '../../platform/read-ahead.js';
import { brightest, type FrameSet, type FrameSize } from '../frame.js';
import { likelyBits, type Depth } from '../depth.js';
import { listOwnImages } from './folder.js';
import { readImage, withImage } from './read.js';

export interface FolderOptions {
  /** As for `readImage`. Without it, the images together decide. */
  bits?: number | Depth;
  /** Hears of each file that cannot be read, and so is left out. */
  onProblem: (message: string) => void;
  onProgress?: (done: number, total: number) => void;
}

const survey = (path: string) =>
  withImage(path, ({ depthIsOpen, frame: { width, height, pixels } }) => ({
    size: { width, height },
    // One picture that spans its whole range shows that a dark one beside it is just dark.
    peak: depthIsOpen ? brightest(pixels) : Infinity,
  })).catch(asValue);

/** The readable images of several folders, each a class of its own, and the one depth at which all are read. */
export async function openTrainingFolders(
  folders: string[],
  options: FolderOptions,
): Promise<FrameSet & { likelyBits?: number }> {
  const lists = await Promise.all(folders.map((folder) => listOwnImages(folder, options.onProblem)));
  return openListedImages(folders, lists, options);
}

/** The same for a caller that chooses the images itself. `lists` has those of each folder. */
export async function openListedImages(
  folders: string[],
  lists: string[][],
  { bits: givenBits, onProblem, onProgress }: FolderOptions,
): Promise<FrameSet & { likelyBits?: number; sizes: FrameSize[] }> {
  const total = lists.flat().length;
  const names: string[] = [];
  const classes: string[] = [];
  const sizes: FrameSize[] = [];
  let done = 0;
  let maxSample = 0;
  for (const [index, folder] of folders.entries()) {
    for await (const [path, found] of readAhead(lists[index], survey)) {
      if (found instanceof Error) onProblem(`${found.message}. It is left out.`);
      else {
        maxSample = Math.max(maxSample, found.peak);
        sizes.push(found.size);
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
    sizes,
    likelyBits: likelyBits(maxSample),
    read: (index) => readImage(names[index], bits),
  };
}
