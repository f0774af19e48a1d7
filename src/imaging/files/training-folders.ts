import type { FrameSet } from '../frame.js';
import { brightest, likelyBits } from './depth.js';
import { listImages } from './folder.js';
import { readImage, withImage } from './read.js';

export interface SurveyOptions {
  /** As for `readImage`. Without it, the images together decide. */
  bits?: number;
  /** Hears of each file that cannot be read, and so is left out. */
  onProblem: (message: string) => void;
  onProgress?: (done: number, total: number) => void;
}

/** The readable images of several folders, each a class of its own, and the one depth at which all are read. */
export async function surveyFolders(
  folders: string[],
  { bits: givenBits, onProblem, onProgress }: SurveyOptions,
): Promise<FrameSet & { bits?: number; isDeep: boolean }> {
  const lists = await Promise.all(folders.map(listImages));
  const total = lists.flat().length;
  const [names, classes]: string[][] = [[], []];
  let [done, most, isDeep] = [0, 0, false];
  for (const [index, folder] of folders.entries()) {
    for (const path of lists[index]) {
      await withImage(path, (decoded) => {
        // One picture that spans its whole range shows that a dark one beside it is just dark.
        most = Math.max(most, decoded.depthIsOpen ? brightest(decoded.frame.pixels) : Infinity);
        isDeep ||= decoded.frame.pixels instanceof Uint16Array;
        names.push(path);
        classes.push(folder);
      }).catch((error: unknown) => onProblem(`${(error as Error).message}. It is left out.`));
      onProgress?.(++done, total);
    }
    if (!classes.includes(folder)) throw new Error(`The folder ${folder} holds no readable images.`);
  }
  const bits = givenBits ?? likelyBits(most);
  return { names, classes, bits, isDeep, read: (index) => readImage(names[index], bits) };
}
