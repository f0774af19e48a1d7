import type { Box, Frame } from '../../imaging/frame.js';
import { BLOCK_PX, type Grid } from '../extractor.js';
import type { FrameSize } from '../model.js';
import type { Background } from './material.js';

/** Which part of a frame is inspected. */
export interface Area {
  /** What the user drew: base64 of one byte for each block, 1 to inspect it. */
  drawn?: string;
  /** Set if the good frames show a conveyor or a margin beside the material. */
  background?: Background;
}

/** Rectangles, or a picture of the frame's size that is white where the frame is inspected. */
export type DrawnArea = Box[] | Frame;

/** Inclusive bounds, in blocks. */
export interface Extent {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** A block is inspected if its centre is. */
export function drawArea(area: DrawnArea, { width, height }: FrameSize): string {
  let inside: (x: number, y: number) => boolean;
  if (Array.isArray(area)) {
    const outside = area.find(
      (box) => box.x < 0 || box.y < 0 || box.x + box.width > width || box.y + box.height > height,
    );
    if (outside)
      throw new Error(
        `The area ${outside.x},${outside.y},${outside.width},${outside.height} reaches outside the ${width}x${height} frame.`,
      );
    inside = (x, y) =>
      area.some((box) => x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height);
  } else {
    if (area.width !== width || area.height !== height) {
      throw new Error(`The mask is ${area.width}x${area.height}; the good images are ${width}x${height}.`);
    }
    const white = (area.pixels as Uint8Array).reduce((most, value) => Math.max(most, value), 0);
    inside = (x, y) => area.pixels[(y * width + x) * area.channels] > white / 2;
  }
  const columns = Math.ceil(width / BLOCK_PX);
  const centre = (block: number, sizePx: number) => Math.min((block + 0.5) * BLOCK_PX, sizePx - 1);
  const mask = Uint8Array.from({ length: columns * Math.ceil(height / BLOCK_PX) }, (_, block) =>
    Number(inside(centre(block % columns, width), centre(Math.floor(block / columns), height))),
  );
  if (!mask.includes(1)) throw new Error('The inspected area is empty.');
  return Buffer.from(mask).toString('base64');
}

/** The bounds of the inspected blocks, and their number. */
export function measureMask({ columns, rows }: Grid, mask: Uint8Array | null): Extent & { blocks: number } {
  if (!mask) return { left: 0, top: 0, right: columns - 1, bottom: rows - 1, blocks: columns * rows };
  let [left, top, right, bottom, blocks] = [columns, rows, -1, -1, 0];
  for (let y = 0; y < rows; y++) {
    for (let x = 0; x < columns; x++) {
      if (mask[y * columns + x] === 0) continue;
      if (x < left) left = x;
      if (x > right) right = x;
      if (y < top) top = y;
      bottom = y;
      blocks++;
    }
  }
  return { left, top, right, bottom, blocks };
}

/** Of a large frame, every few rows say as much about the whole as all do. */
export function sampledRowStep({ columns, rows }: Grid): number {
  return Math.ceil((columns * rows) / 5000);
}

export function inspectedMean(blocks: Grid, feature: number, mask: Uint8Array | null): number {
  const { columns, rows, features, values } = blocks;
  let [sum, count] = [0, 0];
  for (let y = 0, step = mask ? 1 : sampledRowStep(blocks); y < rows; y += step) {
    for (let x = 0; x < columns; x++) {
      if (mask && mask[y * columns + x] === 0) continue;
      sum += values[(y * features + feature) * columns + x];
      count++;
    }
  }
  return count > 0 ? sum / count : 0;
}
