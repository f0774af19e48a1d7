import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { encodePng } from '#dist/imaging/files/png.js';
import { renderSurface } from '#dist/simulator/surfaces.js';

export const surface = (seed, options) =>
  renderSurface({ material: 'weave', width: 256, height: 192, seed, ...options });

/** A set of `count` frames, each made by `make(index)` when it is read. */
export function frameSet(count, make) {
  return { names: Array.from({ length: count }, (_, i) => `frame${i}`), read: async (index) => make(index) };
}

export function greyFrame(width, height, level) {
  const pixels = new Uint8ClampedArray(width * height);
  for (let y = 0; y < height; y++) for (let x = 0; x < width; x++) pixels[y * width + x] = level(x, y);
  return { width, height, channels: 1, pixels: new Uint8Array(pixels.buffer) };
}

export function mapPixels(frame, change) {
  return greyFrame(frame.width, frame.height, (x, y) => change(frame.pixels[y * frame.width + x], x, y));
}

/** A grey frame in colour. `gainsAt(x, y)` gives the factors on its red, green and blue. */
export function coloured({ width, height, pixels: grey }, gainsAt) {
  const pixels = new Uint8ClampedArray(3 * grey.length);
  for (let at = 0; at < grey.length; at++) {
    const gains = gainsAt(at % width, Math.floor(at / width));
    for (let channel = 0; channel < 3; channel++) pixels[3 * at + channel] = gains[channel] * grey[at];
  }
  return { width, height, channels: 3, pixels: new Uint8Array(pixels.buffer) };
}

export function overlaps(a, b) {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

/** The box of a verdict's worst defect. */
export function boxOf({ defect_x: x, defect_y: y, defect_width: width, defect_height: height }) {
  return { x, y, width, height };
}

/** Writes `count` frames as 0.png, 1.png... and gives the folder back. */
export async function writeFrames(folder, count, make) {
  mkdirSync(folder, { recursive: true });
  for (let i = 0; i < count; i++) writeFileSync(join(folder, `${i}.png`), await encodePng(make(i)));
  return folder;
}
