import { brightest, type FrameSet } from '../frame.js';
import { likelyBits } from './depth.js';
import { listImages } from './folder.js';
import { readImage, withImage } from './read.js';

interface FolderOptions {
  /** As for `readImage`. Without it, the images together decide. */
  bits?: number;
  /** Hears of each file that cannot be read, and so is left out. */
  onProblem: (message: string) => void;
  onProgress?: (done: number, total: number) => void;
}

/** The readable images of several folders, each a class of its own, and the one depth at which all are read. */
export async function openTrainingFolders(
  folders: string[],
  { bits: givenBits, onProblem, onProgress }: FolderOptions,
): Promise<FrameSet & { bits?: number; isDeep: boolean }> {
  const lists = await Promise.all(folders.map(listImages));
  const total = lists.flat().length;
  const names: string[] = [];
  const classes: string[] = [];
  let done = 0;
  let maxSample = 0;
  let isDeep = false;
  for (const [index, folder] of folders.entries()) {
    for (const path of lists[index]) {
      await withImage(path, (decoded) => {
        // One picture that spans its whole range shows that a dark one beside it is just dark.
        maxSample = Math.max(maxSample, decoded.depthIsOpen ? brightest(decoded.frame.pixels) : Infinity);
        isDeep ||= decoded.frame.pixels instanceof Uint16Array;
        names.push(path);
        classes.push(folder);
      }).catch((error: unknown) => onProblem(`${(error as Error).message}. It is left out.`));
      onProgress?.(++done, total);
    }
    if (!classes.includes(folder)) throw new Error(`The folder ${folder} holds no readable images.`);
  }
  const bits = givenBits ?? likelyBits(maxSample);
  return { names, classes, bits, isDeep, read: (index) => readImage(names[index], bits) };
}
