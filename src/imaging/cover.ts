/* From the ways in which a defect is drawn to the pixels that it covers. */
import { findRegions } from './connected.js';
import { boxAround, type Box, type FrameSize } from './frame.js';
import { createMask, shapeOver } from './grid.js';
import type { DefectLabel } from './labels.js';

export type Place = Omit<DefectLabel, 'class'>;
export type Point = [x: number, y: number];

/** A thin crack is often drawn, or cut from shades, in pieces that lie up to this far apart. */
const GAP_PX = 4;

/** The pixels of all these rectangles, of which there must be one at least. */
export function coverOf(pieces: Box[]): Place {
  const box = pieces.reduce(boxAround);
  const cover = new Uint8Array(box.width * box.height);
  for (const { x, y, width, height } of pieces) {
    for (let row = y; row < y + height; row++) {
      const start = (row - box.y) * box.width + x - box.x;
      cover.fill(1, start, start + width);
    }
  }
  return { box, cover };
}

/** One place for each connected region of the pixels that are 1, from the top down. */
export function regionsOf(defective: Uint8Array, size: FrameSize): Place[] {
  return findRegions(createMask(shapeOver(size, 1), defective), 0, 0, GAP_PX).map(({ runs }) =>
    coverOf(runs.map(({ y, first, last }) => ({ x: first, y, width: last - first + 1, height: 1 }))),
  );
}

/** The frame's pixels whose centres lie in the polygon, as pieces of rows. */
export function fillPolygon(points: Point[], frame: FrameSize): Box[] {
  const pieces: Box[] = [];
  const top = points.reduce((least, [, y]) => Math.min(least, y), Infinity);
  const bottom = points.reduce((most, [, y]) => Math.max(most, y), -Infinity);
  for (let y = Math.max(0, Math.floor(top)); y < Math.min(frame.height, bottom); y++) {
    const centre = y + 0.5;
    const crossings: number[] = [];
    for (const [index, [x0, y0]] of points.entries()) {
      const [x1, y1] = points[(index + 1) % points.length];
      if (y0 <= centre !== y1 <= centre) crossings.push(x0 + ((centre - y0) * (x1 - x0)) / (y1 - y0));
    }
    crossings.sort((a, b) => a - b);
    for (let at = 0; at < crossings.length; at += 2) {
      const x = Math.max(0, Math.round(crossings[at]));
      const width = Math.min(frame.width, Math.round(crossings[at + 1])) - x;
      if (width > 0) pieces.push({ x, y, width, height: 1 });
    }
  }
  return pieces;
}
