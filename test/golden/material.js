// The generated pictures that several parts of the golden files share.
import { paintCrack, paintSpot } from '#dist/simulator/surfaces.js';
import { mapPixels, surface } from '../support/frames.js';

export const SIZE = { width: 96, height: 72 };

export const weave = (seed, options) => surface(seed, { ...SIZE, ...options });
export const granite = (seed) => weave(seed, { material: 'granite' });

function painted(frame, paint, mark) {
  paint(frame, { x: frame.width / 2, y: frame.height / 2, ...mark });
  return frame;
}
export const cracked = (frame) => painted(frame, paintCrack, { angleDeg: 35, lengthPx: 60, widthPx: 3 });
export const speckled = (frame) => painted(frame, paintSpot, { x: 30, radiusPx: 4, contrast: 0.8 });
export const holed = (frame) => painted(frame, paintSpot, { radiusPx: 15, contrast: -1 });
export const blurred = (frame) =>
  mapPixels(frame, (_, x, y) => {
    const at = (dx, dy) => frame.pixels[Math.abs(y - dy) * frame.width + Math.abs(x - dx)];
    return [...Array(16).keys()].reduce((sum, tap) => sum + at(tap % 4, tap >> 2), 0) / 16;
  });
