import type { Box } from '../../imaging/frame.js';
import { createGrid, indexAt, shapeOver, valueAt } from '../../imaging/grid.js';
import { BLOCK_PX } from '../extractor.js';
import type { Model } from '../model.js';
import { findRegions } from '../../imaging/connected.js';
import { measureShape } from '../regions/shape.js';

/** Smaller windows see only specks and lines. */
const MIN_WINDOW_PX = 16;

/**
 * A part of the drawn area that is never inspected, since no window fits in or near it.
 * `neededPx` is the width at which one would.
 */
export function findNarrowPart({
  area,
  frameSize,
  channels,
}: Pick<Model, 'area' | 'frameSize' | 'channels'>): (Box & { neededPx: number }) | undefined {
  if (area.drawn === undefined || !frameSize) return undefined;
  const windowsPx = channels.map(({ windowPx, level }) => (windowPx + 2) << level);
  const wide = windowsPx.filter((px) => px >= MIN_WINDOW_PX);
  const side = Math.ceil((wide.length > 0 ? Math.min(...wide) : Math.max(...windowsPx)) / BLOCK_PX);
  const drawn = createGrid(shapeOver(frameSize, BLOCK_PX));
  drawn.values.set(Buffer.from(area.drawn, 'base64'));
  const { columns, rows } = drawn;
  const unreached = { ...drawn, values: drawn.values.slice() };

  // The side of the largest drawn square that ends at each block.
  const squares = createGrid(drawn);
  const squareAt = (x: number, y: number) => (x < 0 || y < 0 ? 0 : valueAt(squares, x, y));
  for (let y = 0; y < rows; y++) {
    for (let x = 0; x < columns; x++) {
      if (valueAt(drawn, x, y) === 0) continue;
      const size = 1 + Math.min(squareAt(x - 1, y), squareAt(x, y - 1), squareAt(x - 1, y - 1));
      squares.values[indexAt(squares, x, y)] = size;
      if (size < side) continue;
      // The rim of a rounded or pointed area is as near to a window as that of any other.
      const reach = side - 1;
      const left = Math.max(x - 2 * reach, 0);
      const right = Math.min(x + reach + 1, columns);
      for (let row = Math.max(y - 2 * reach, 0); row <= Math.min(y + reach, rows - 1); row++)
        unreached.values.fill(0, indexAt(unreached, left, row), indexAt(unreached, right, row));
    }
  }
  const region = findRegions(unreached, 0, 0).at(0);
  if (!region) return undefined;
  const { left, top, right, bottom } = measureShape(region.runs, BLOCK_PX);
  return { x: left, y: top, width: right - left, height: bottom - top, neededPx: side * BLOCK_PX };
}
