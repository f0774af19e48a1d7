import type { Frame, FrameSet } from '../../imaging/frame.js';
import { isInspected, valueAt } from '../../imaging/grid.js';
import { between, type Random } from '../../simulator/random.js';
import { BLOCK_PX } from '../extractor.js';
import type { Measurement } from '../model.js';
import type { Point } from '../roi/hull.js';
import { Scanner, type Scan } from '../scanner.js';

/** Defects are painted this far inside the material, as a fraction of its size. */
const INSET_FRACTION = 0.25;
const MAX_ATTEMPTS = 200;

/** A place on good material for a defect. */
export interface Site {
  x: number;
  y: number;
  /** The material's grey level there. */
  level: number;
  /** The shorter side of the material. */
  spanPx: number;
  /** The first inspected block, in reading order. */
  corner: Point;
  /** 1 if the recipe has no colour. */
  channels: Frame['channels'];
  random: Random;
  /** A copy of the frame with whatever `paint` draws on it. The next call writes over it. */
  painted(paint: (frame: Frame) => unknown): Frame;
}

/** Gives what draws one kind of defect at a site, or false if that kind would not show there. */
export type Painter = (site: Site) => false | ((frame: Frame) => unknown);

function choosePlace({ blocks, mask, extent }: Scan, random: Random) {
  const { left, top, right, bottom } = extent;
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    // A drawn area may have nothing in its middle.
    const inset = attempt < MAX_ATTEMPTS / 2 ? INSET_FRACTION : 0;
    const x = left + (right - left) * between(random, inset, 1 - inset);
    const y = top + (bottom - top) * between(random, inset, 1 - inset);
    if (!isInspected(mask, Math.floor(x), Math.floor(y))) continue;
    const spanPx = BLOCK_PX * (1 + Math.min(right - left, bottom - top));
    const corner = { x: BLOCK_PX * (mask ? mask.values.indexOf(1) % mask.columns : 0), y: BLOCK_PX * top };
    return {
      corner,
      x: x * BLOCK_PX,
      y: y * BLOCK_PX,
      level: valueAt(blocks, Math.floor(x), Math.floor(y)),
      spanPx,
    };
  }
  return null;
}

/** Up to `count` sites in the frames at these indices, one frame in memory at a time. */
export async function* sitesIn(
  frames: FrameSet,
  indices: number[],
  { correction, rules, area }: Measurement,
  count: number,
  random: Random,
): AsyncGenerator<Site> {
  using scanner = new Scanner({ correction, rules, area, channels: [] });
  for (let visit = 0; visit < count && indices.length > 0; visit++) {
    const frame = await frames.read(indices[Math.floor((visit * indices.length) / count)]);
    const place = choosePlace(scanner.scan(frame), random);
    const { pixels } = frame;
    const copy = {
      ...frame,
      pixels: pixels instanceof Uint16Array ? new Uint16Array(pixels) : new Uint8Array(pixels),
    };
    const painted: Site['painted'] = (paint) => {
      copy.pixels.set(pixels);
      paint(copy);
      return copy;
    };
    if (place) yield { ...place, channels: correction.colour ? frame.channels : 1, random, painted };
  }
}
