export interface FrameSize {
  width: number;
  height: number;
}

/**
 * One picture, from a file or a camera: grey or interleaved RGB, rows packed, and black to white
 * spanning the whole 8 or 16 bits. Every source converts to this form, which is also what a PNG holds,
 * so a kept frame opens in any viewer and scores exactly as it did live.
 */
export interface Frame extends FrameSize {
  channels: 1 | 3;
  pixels: Uint8Array | Uint16Array;
}

/** A rectangle in a frame's own pixels. */
export interface Box extends FrameSize {
  x: number;
  y: number;
}

/** Frames that can be read again and again, one at a time, in the order in which they were taken. */
export interface FrameSet {
  names: string[];
  /** For each frame, its kind of texture, if there are several. */
  classes?: string[];
  read(index: number): Promise<Frame>;
}

export function whiteLevel(frame: Frame): number {
  return frame.pixels instanceof Uint16Array ? 65535 : 255;
}

export function brightest(pixels: Frame['pixels']): number {
  let max = 0;
  for (let at = 0; at < pixels.length; at++) if (pixels[at] > max) max = pixels[at];
  return max;
}

/** BT.601 luma, in the frame's own counts, with the addon's weights. */
export function lumaAt(pixels: Frame['pixels'], channels: Frame['channels'], index: number): number {
  if (channels === 1) return pixels[index];
  return (77 * pixels[3 * index] + 150 * pixels[3 * index + 1] + 29 * pixels[3 * index + 2]) / 256;
}
