import { whiteLevel, type Box, type Frame } from './frame.js';
import { indexAt, type ScoreMap } from './grid.js';
import { COLOURS, heatPixels } from './heat.js';

export interface Findings {
  map: ScoreMap | null;
  threshold: number;
  defects: Box[];
}

/** The picture with its heat map and a box around each defect, as 8-bit RGB. */
export function drawOverlay(frame: Frame, { map, threshold, defects }: Findings): Frame {
  const { width, height, channels } = frame;
  const pixels = new Uint8Array(width * height * 3);
  const scale = 255 / whiteLevel(frame);
  for (let i = 0; i < width * height; i++) {
    for (let c = 0; c < 3; c++)
      pixels[3 * i + c] = frame.pixels[channels === 1 ? i : 3 * i + c] * scale + 0.5;
  }
  const fill = (box: Box, colour: ArrayLike<number>, opacity: number) => {
    for (let y = Math.max(box.y, 0); y < Math.min(box.y + box.height, height); y++) {
      const end = 3 * (y * width + Math.min(box.x + box.width, width));
      for (let at = 3 * (y * width + Math.max(box.x, 0)); at < end; at++) {
        pixels[at] += opacity * (colour[at % 3] - pixels[at]);
      }
    }
  };
  if (map) {
    const heat = heatPixels(map, threshold);
    const side = map.cellPx;
    for (let y = 0; y < map.rows; y++) {
      for (let x = 0; x < map.columns; x++) {
        const at = 4 * indexAt(map, x, y);
        const box = { x: x * side, y: y * side, width: side, height: side };
        if (heat[at + 3] > 0) fill(box, heat.subarray(at), heat[at + 3] / 255);
      }
    }
  }
  const line = Math.ceil(Math.min(width, height) / 400);
  for (const box of defects) {
    fill({ ...box, height: line }, COLOURS.outline, 1);
    fill({ ...box, width: line }, COLOURS.outline, 1);
    fill({ ...box, y: box.y + box.height - line, height: line }, COLOURS.outline, 1);
    fill({ ...box, x: box.x + box.width - line, width: line }, COLOURS.outline, 1);
  }
  return { width, height, channels: 3, pixels };
}

/** Tints what is not inspected in an 8-bit RGB picture, and gives that fraction of it. */
export function drawUninspected(
  { width, height, pixels }: Frame,
  isInspected: (x: number, y: number) => boolean,
): number {
  let count = 0;
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      if (isInspected(x, y)) continue;
      count++;
      for (let c = 0, at = 3 * (y * width + x); c < 3; c++)
        pixels[at + c] = (pixels[at + c] + COLOURS.leftOut[c]) / 2;
    }
  }
  return count / (width * height);
}
