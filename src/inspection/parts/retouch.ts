/*
 * Makes a frame in which a part is plain material right up to its edge. An edge or a printed bar is far stronger than
 * a faint defect, and the search would have to be deaf to both or keep away from it.
 */
import { lumaAt, whiteLevel, type Frame } from '../../imaging/frame.js';
import { createMask, indexAt, shapeOver, type Mask } from '../../imaging/grid.js';
import { BLOCK_PX } from '../extractor.js';
import { boundsOf } from '../roi/hull.js';
import { FixedFeatures } from './features.js';
import type { FoundPart, PartsInView } from './finder.js';
import type { PartModel } from './model.js';
import type { Template } from './template.js';

/** From a block's middle to its corner. */
const BLOCK_REACH_PX = BLOCK_PX / Math.SQRT2;
/** A block is inspected if its middle lies no further outside the surface than this. So wide windows reach the edge. */
const OVERHANG_PX = 9;
/** Beside a corner, a mirror image may lie outside the part again. */
const MAX_REFLECTIONS = 3;
/** A dark feature is brightened by at most the inverse of this, since its noise grows too. */
const MIN_GAIN = 0.5;

/** For each point of the edge, how far inside the template the surface starts. A chip within its limit is left out too. */
function marginsOf({ offsets }: FoundPart, { rings }: Template, marginPx: number): Float32Array {
  const margins = new Float32Array(offsets.length);
  for (const { first, count } of rings) {
    const missing = (at: number) => -offsets[first + ((at + count) % count)] || 0;
    for (let at = 0; at < count; at++)
      margins[first + at] = marginPx + Math.max(missing(at - 1), missing(at), missing(at + 1), 0);
  }
  return margins;
}

export class Retoucher {
  readonly #features: FixedFeatures | undefined;
  #copy: Frame['pixels'] = new Uint8Array();

  constructor(private readonly model: PartModel) {
    this.#features = model.features && new FixedFeatures(model.features);
  }

  /** The new frame, which the next call writes over, and its blocks that are to be inspected. */
  retouch(
    original: Frame,
    { parts, template, level }: PartsInView,
    drawn: Mask | null,
  ): { frame: Frame; mask: Mask } {
    const { pixels } = original;
    if (this.#copy.length === pixels.length && this.#copy.constructor === pixels.constructor)
      this.#copy.set(pixels);
    else this.#copy = pixels instanceof Uint16Array ? new Uint16Array(pixels) : new Uint8Array(pixels);
    const frame = { ...original, pixels: this.#copy };
    const shape = shapeOver(frame, BLOCK_PX);
    const mask = createMask(shape, new Uint8Array(shape.columns * shape.rows));
    for (const part of parts) {
      const margins = marginsOf(part, template, this.model.marginPx);
      const { rims, marked } = this.#cover(mask, part, template, margins);
      for (const block of marked) this.#flatten(frame, block, part, (level * whiteLevel(frame)) / 255);
      for (const block of rims) mirror(frame, block, part, template, margins);
    }
    drawn?.values.forEach((isDrawn, block) => (mask.values[block] &= isDrawn));
    return { frame, mask };
  }

  /** Adds a part's blocks to the mask. Gives the corners of those that its edge crosses, and of those with a feature. */
  #cover(mask: Mask, { pose }: FoundPart, template: Template, margins: Float32Array) {
    const { left, top, right, bottom } = template.bounds;
    const around = boundsOf([left, right].flatMap((u) => [top, bottom].map((v) => pose.pointOf(u, v))));
    const spare = template.hasOutline ? 3 : Infinity;
    const range = (fromPx: number, toPx: number, count: number) => [
      Math.max(Math.floor(fromPx / BLOCK_PX) - spare, 0),
      Math.min(Math.ceil(toPx / BLOCK_PX) + spare, count),
    ];
    const [firstColumn, endColumn] = range(around.left, around.right, mask.columns);
    const [firstRow, endRow] = range(around.top, around.bottom, mask.rows);
    const rims: Corner[] = [];
    const marked: Corner[] = [];
    for (let row = firstRow; row < endRow; row++) {
      for (let column = firstColumn; column < endColumn; column++) {
        const u = pose.uOf((column + 0.5) * BLOCK_PX, (row + 0.5) * BLOCK_PX);
        const v = pose.vOf((column + 0.5) * BLOCK_PX, (row + 0.5) * BLOCK_PX);
        const depth = template.depthAt(u, v) - margins[template.nearest];
        if (depth < -OVERHANG_PX) continue;
        mask.values[indexAt(mask, column, row)] = 1;
        const corner = { left: column * BLOCK_PX, top: row * BLOCK_PX };
        if (depth < BLOCK_REACH_PX + BLOCK_PX / 2) rims.push(corner);
        if (this.#features?.isNear(u, v)) marked.push(corner);
      }
    }
    return { rims, marked };
  }

  /** Takes the fixed features out of a block. `level` is the part's, in the frame's counts. */
  #flatten(frame: Frame, { left, top }: Corner, { pose }: FoundPart, level: number): void {
    const { width, height, channels, pixels } = frame;
    const white = whiteLevel(frame);
    for (let y = top; y < Math.min(top + BLOCK_PX, height); y++) {
      for (let x = left; x < Math.min(left + BLOCK_PX, width); x++) {
        const seen = (lumaAt(pixels, channels, y * width + x) + 0.5) / level;
        const usual =
          this.#features?.levelAt(pose.uOf(x + 0.5, y + 0.5), pose.vOf(x + 0.5, y + 0.5), seen) ?? 1;
        if (usual === 1) continue;
        const gain = (1 + (seen - usual) / Math.max(usual, MIN_GAIN)) / seen;
        for (let at = (y * width + x) * channels, end = at + channels; at < end; at++)
          pixels[at] = Math.min(Math.max(gain * (pixels[at] + 0.5), 0), white);
      }
    }
  }
}

interface Corner {
  left: number;
  top: number;
}

/** Fills what lies outside the surface in a block with the mirror image of what lies inside. */
function mirror(
  frame: Frame,
  { left, top }: Corner,
  { pose }: FoundPart,
  template: Template,
  margins: Float32Array,
) {
  const { width, height, channels, pixels } = frame;
  for (let y = top; y < Math.min(top + BLOCK_PX, height); y++) {
    for (let x = left; x < Math.min(left + BLOCK_PX, width); x++) {
      let u = pose.uOf(x + 0.5, y + 0.5);
      let v = pose.vOf(x + 0.5, y + 0.5);
      let reflections = 0;
      for (; reflections < MAX_REFLECTIONS; reflections++) {
        const depth = template.depthAt(u, v) - margins[template.nearest];
        if (depth >= 0) break;
        u += (2 * depth - 0.5) * template.normalUs[template.nearest];
        v += (2 * depth - 0.5) * template.normalVs[template.nearest];
      }
      if (reflections === 0) continue;
      const fromX = Math.min(Math.max(pose.xOf(u, v) | 0, 0), width - 1);
      const fromY = Math.min(Math.max(pose.yOf(u, v) | 0, 0), height - 1);
      for (let channel = 0; channel < channels; channel++)
        pixels[(y * width + x) * channels + channel] = pixels[(fromY * width + fromX) * channels + channel];
    }
  }
}
