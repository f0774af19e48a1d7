import { parse } from 'node:path';
import { brightest, type FrameSize } from '../frame.js';
import { readImage } from './read.js';

/** The truth about an image: 1 for each defective pixel and 0 for each sound one, row by row. */
export interface Mask extends FrameSize {
  defective: Uint8Array;
}

/** Up to this value a mask holds class numbers, not shades. */
const HIGHEST_CLASS_NUMBER = 31;

const MASK_ENDING = /_mask$/i;

/** A file's name without its extension. macOS spells an accent as two characters. */
export const stemOf = (path: string) => parse(path).name.normalize();
export const isMaskName = (path: string) => MASK_ENDING.test(stemOf(path));
/** The stem of the image that this mask belongs to. */
export const maskedStemOf = (path: string) => stemOf(path).replace(MASK_ENDING, '');

export function soundMask({ width, height }: FrameSize): Mask {
  return { width, height, defective: new Uint8Array(width * height) };
}

/** Reads a grey or colour mask. Shades are cut at half the brightest, which drops soft edges and JPEG noise. */
export async function readMask(path: string): Promise<Mask> {
  const frame = await readImage(path);
  const { channels, pixels } = frame;
  const max = brightest(pixels);
  const cut = max <= HIGHEST_CLASS_NUMBER ? 1 : max / 2;
  const mask = soundMask(frame);
  for (let i = 0; i < pixels.length; i++) if (pixels[i] >= cut) mask.defective[Math.floor(i / channels)] = 1;
  return mask;
}

/** Why this cannot be the mask of a defective image, if it cannot. */
export function flawOf({ width, height, defective }: Mask): string | undefined {
  const marked = defective.reduce((sum, value) => sum + value, 0);
  if (marked === 0) return 'marks no defect';
  if (marked === defective.length) return 'marks every pixel';
  const corners = [0, width - 1, (height - 1) * width, height * width - 1].filter((at) => defective[at]);
  const isInverted = marked > defective.length / 2 && corners.length >= 3;
  return isInverted ? 'seems inverted: defects must be white on black' : undefined;
}

/** The mask of a defective image, which must have that image's size if it is known. */
export async function readDefectMask(path: string, image: FrameSize | null): Promise<Mask> {
  const mask = await readMask(path);
  if (image && (mask.width !== image.width || mask.height !== image.height)) {
    throw new Error(
      `The mask ${path} is ${mask.width}x${mask.height}, and its image ${image.width}x${image.height}`,
    );
  }
  const flaw = flawOf(mask);
  if (flaw) throw new Error(`The mask ${path} ${flaw}`);
  return mask;
}
