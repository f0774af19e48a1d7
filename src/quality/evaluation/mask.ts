import { readImage } from '../../imaging/files/read.js';

/** The truth about an image: 1 for each defective pixel and 0 for each sound one, row by row. */
export interface Mask {
  width: number;
  height: number;
  defective: Uint8Array;
}

/** Up to this value a mask holds class numbers, not shades. */
const HIGHEST_CLASS_NUMBER = 31;

export function soundMask({ width, height }: { width: number; height: number }): Mask {
  return { width, height, defective: new Uint8Array(width * height) };
}

/** Reads a grey or colour mask. Shades are cut at half the brightest, which drops soft edges and JPEG noise. */
export async function readMask(path: string): Promise<Mask> {
  const frame = await readImage(path);
  const { channels, pixels } = frame;
  let brightest = 0;
  for (let i = 0; i < pixels.length; i++) brightest = Math.max(brightest, pixels[i]);
  const least = brightest <= HIGHEST_CLASS_NUMBER ? 1 : brightest / 2;
  const mask = soundMask(frame);
  for (let i = 0; i < pixels.length; i++)
    if (pixels[i] >= least) mask.defective[Math.floor(i / channels)] = 1;
  return mask;
}

/** Gives the pixel indices of each 8-connected defect. */
export function* regionsOf({ width, height, defective }: Mask): Generator<number[]> {
  const unvisited = defective.slice();
  for (let seed = unvisited.indexOf(1); seed >= 0; seed = unvisited.indexOf(1, seed)) {
    const region = [seed];
    unvisited[seed] = 0;
    // The loop also meets the pixels that it appends.
    for (const pixel of region) {
      const [x, y] = [pixel % width, Math.floor(pixel / width)];
      for (let row = Math.max(y - 1, 0); row <= Math.min(y + 1, height - 1); row++) {
        for (let column = Math.max(x - 1, 0); column <= Math.min(x + 1, width - 1); column++) {
          const neighbour = row * width + column;
          if (unvisited[neighbour]) region.push(neighbour);
          unvisited[neighbour] = 0;
        }
      }
    }
    yield region;
  }
}
