/* Parts of frames at the network's scale, which are all that it learns from. */
import { grownBox, type Box } from '../../imaging/frame.js';
import { createGrid, type Grid } from '../../imaging/grid.js';
import type { DefectLabel } from '../../imaging/labels.js';
import type { Channel } from '../plan.js';
import { spread } from '../statistics/summary.js';
import { networkAddon } from './addon.js';

/** A part of a frame's contrast, with NaN where nothing is inspected. */
export interface Patch {
  contrast: Grid;
  /** Of its whole frame. */
  grain: number;
}

export interface DefectPatch extends Patch {
  /** 1 for each pixel that may be defective. */
  marked: Uint8Array;
  class: string | null;
}

/** A defect's patch has this much material around it, and is no larger than the next. */
const DEFECT_MARGIN_PX = 48;
const MAX_DEFECT_PX = 256;

export const contrastChannel = (level: number): Channel => ({
  operator: { kind: 'contrast' },
  level,
  windowPx: 1,
  stepPx: 1,
});

/** It shares the grid's values. */
export const wholePatch = (contrast: Grid): Patch => ({
  contrast,
  grain: networkAddon().measureGrain(contrast),
});

/** A box of this size around a point, moved and then cut to lie inside the grid. */
export function boxNear({ columns, rows }: Grid, x: number, y: number, width: number, height = width): Box {
  const start = (centre: number, size: number, all: number) =>
    Math.max(Math.min(Math.round(centre - size / 2), all - size), 0);
  return {
    x: start(x, width, columns),
    y: start(y, height, rows),
    width: Math.min(width, columns),
    height: Math.min(height, rows),
  };
}

function copyBox<Values extends Float32Array | Uint8Array>(
  from: Values,
  columns: number,
  box: Box,
  to: Values,
) {
  for (let row = 0; row < box.height; row++) {
    const start = (box.y + row) * columns + box.x;
    to.set(from.subarray(start, start + box.width), row * box.width);
  }
  return to;
}

export function cutPatch({ contrast, grain }: Patch, box: Box): Patch {
  const part = createGrid({ columns: box.width, rows: box.height, cellPx: 1 });
  copyBox(contrast.values, contrast.columns, box, part.values);
  return { contrast: part, grain };
}

/** The same for a defect. */
export function cutDefect(patch: DefectPatch, box: Box): DefectPatch {
  const marked = copyBox(patch.marked, patch.contrast.columns, box, new Uint8Array(box.width * box.height));
  return { ...patch, ...cutPatch(patch, box), marked };
}

/** A box of at most this size around the marked pixel that lies in the middle of them all. */
export function boxOnDefect({ contrast, marked }: DefectPatch, within: Box, maxPx: number): Box | undefined {
  const pixels: number[] = [];
  for (let y = within.y; y < within.y + within.height; y++) {
    for (let at = y * contrast.columns + within.x, end = at + within.width; at < end; at++)
      if (marked[at] && !Number.isNaN(contrast.values[at])) pixels.push(at);
  }
  const middle = pixels.at(pixels.length >> 1);
  if (middle === undefined) return undefined;
  const along = (start: number, size: number, onDefect: number) =>
    size > maxPx ? onDefect : start + size / 2;
  const x = along(within.x, within.width, middle % contrast.columns);
  const y = along(within.y, within.height, Math.floor(middle / contrast.columns));
  return boxNear(contrast, x, y, Math.min(within.width, maxPx), Math.min(within.height, maxPx));
}

/** One patch for each label that lies on inspected material. Each shows the other labels too, so that none is taken for good. */
export function defectPatches(
  frame: Patch,
  labels: DefectLabel[],
  level: number,
  maxCount = Infinity,
): DefectPatch[] {
  const { columns, rows } = frame.contrast;
  const marked = new Uint8Array(columns * rows);
  for (const { box, cover } of labels) {
    for (let at = 0; at < box.width * box.height; at++) {
      const [x, y] = [(box.x + (at % box.width)) >> level, (box.y + Math.floor(at / box.width)) >> level];
      if (cover?.[at] !== 0 && x < columns && y < rows) marked[y * columns + x] = 1;
    }
  }
  return spread(labels, maxCount).flatMap((label) => {
    const whole = { ...frame, marked, class: label.class };
    const [x, y, width, height] = [label.box.x, label.box.y, label.box.width, label.box.height].map(
      (px) => px / 2 ** level,
    );
    const around = grownBox({ x, y, width, height }, DEFECT_MARGIN_PX, { width: columns, height: rows });
    const box = boxOnDefect(whole, around, MAX_DEFECT_PX);
    return box ? [cutDefect(whole, box)] : [];
  });
}
