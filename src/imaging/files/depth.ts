import { brightest, type Frame } from '../frame.js';

/*
 * Twelve bits in the low end of a 16-bit file are, sample for sample, a 16-bit picture with the lamp nearly
 * out. So a file is never read at a lesser depth than its header, the user or the good images give. Reading it
 * at a greater one only makes it darker, which passes nothing.
 */

/** The depths that cameras put into the low bits and that no usable 16-bit picture resembles. */
export const LIKELY_BITS = [10, 12];

export interface Decoded {
  frame: Frame;
  /** It has 16 bits, and its file does not say which value is white. */
  depthIsOpen: boolean;
}

/** The depth that a camera has if this is its brightest sample, unless that is the full 16 bits. */
export function likelyBits(brightestSample: number): number | undefined {
  return LIKELY_BITS.find((bits) => brightestSample < 2 ** bits);
}

/** Scales the samples in place, so that `white` becomes the greatest value that they can hold. */
export function stretch(pixels: Frame['pixels'], white: number): void {
  const gain = (2 ** (8 * pixels.BYTES_PER_ELEMENT) - 1) / white;
  if (gain !== 1) for (let at = 0; at < pixels.length; at++) pixels[at] = pixels[at] * gain + 0.5;
}

/** The frame, with the low bits that it uses spread over all 16 if its file leaves the depth open. */
export function atDepth({ frame, depthIsOpen }: Decoded, minBits = 16): Frame {
  if (!depthIsOpen || minBits === 16) return frame;
  const max = brightest(frame.pixels);
  const bits = max < 2 ** minBits ? minBits : (likelyBits(max) ?? 16);
  stretch(frame.pixels, 2 ** bits - 1);
  return frame;
}
