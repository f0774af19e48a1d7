import { brightest, type Box, type Frame, type FrameSize } from '../../imaging/frame.js';
import {
  createMask,
  indexAt,
  isInspected,
  shapeOver,
  valueAt,
  type Grid,
  type GridShape,
  type Mask,
} from '../../imaging/grid.js';
import { BLOCK_PX } from '../extractor.js';

/** Rectangles, or a picture of the frame's size that is white where the frame is inspected. */
export type DrawnArea = Box[] | Frame;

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
    const white = brightest(area.pixels);
    inside = (x, y) => area.pixels[(y * width + x) * area.channels] > white / 2;
  }
  const { columns, rows } = shapeOver({ width, height }, BLOCK_PX);
  const centre = (block: number, sizePx: number) => Math.min((block + 0.5) * BLOCK_PX, sizePx - 1);
  const mask = Uint8Array.from({ length: columns * rows }, (_, block) =>
    Number(inside(centre(block % columns, width), centre(Math.floor(block / columns), height))),
  );
  if (!mask.includes(1)) throw new Error('The inspected area is empty.');
  return Buffer.from(mask).toString('base64');
}

export function drawnMask({ drawn }: { drawn?: string }, frame: FrameSize): Mask | null {
  return drawn === undefined ? null : createMask(shapeOver(frame, BLOCK_PX), Buffer.from(drawn, 'base64'));
}

/** A copy of the mask without the blocks that these boxes touch. */
export function hideBoxes(blocks: GridShape, mask: Mask | null, boxes: Box[]): Mask {
  const hiding = createMask(
    blocks,
    mask ? new Uint8Array(mask.values) : new Uint8Array(blocks.columns * blocks.rows).fill(1),
  );
  for (const { x, y, width, height } of boxes) {
    const end = Math.min(Math.ceil((x + width) / BLOCK_PX), blocks.columns);
    for (let row = Math.floor(y / BLOCK_PX); row < (y + height) / BLOCK_PX; row++)
      hiding.values.fill(0, indexAt(hiding, Math.floor(x / BLOCK_PX), row), indexAt(hiding, end, row));
  }
  return hiding;
}

/** The inclusive bounds of the inspected blocks, and their number. */
export function measureMask({ columns, rows }: Grid, mask: Mask | null) {
  if (!mask) return { left: 0, top: 0, right: columns - 1, bottom: rows - 1, blocks: columns * rows };
  const extent = { left: columns, top: rows, right: -1, bottom: -1, blocks: 0 };
  for (let y = 0; y < rows; y++) {
    for (let x = 0; x < columns; x++) {
      if (!isInspected(mask, x, y)) continue;
      if (x < extent.left) extent.left = x;
      if (x > extent.right) extent.right = x;
      if (y < extent.top) extent.top = y;
      extent.bottom = y;
      extent.blocks++;
    }
  }
  return extent;
}

/** Statistics of a whole frame need only about 5,000 blocks, so rows are skipped in a large one. */
export function sampledRowStep({ columns, rows }: Grid): number {
  return Math.ceil((columns * rows) / 5000);
}

export function inspectedMean(blocks: Grid, feature: number, mask: Mask | null): number {
  let [sum, count] = [0, 0];
  for (let y = 0, step = mask ? 1 : sampledRowStep(blocks); y < blocks.rows; y += step) {
    for (let x = 0; x < blocks.columns; x++) {
      if (!isInspected(mask, x, y)) continue;
      sum += valueAt(blocks, x, y, feature);
      count++;
    }
  }
  return count > 0 ? sum / count : 0;
}
