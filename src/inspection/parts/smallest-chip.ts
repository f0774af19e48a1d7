/* Finds the smallest chip that a recipe catches, by cutting round ones out of good parts. */
import type { Frame } from '../../imaging/frame.js';
import type { Mask } from '../../imaging/grid.js';
import { GOLDEN_RATIO } from '../statistics/summary.js';
import type { Pass } from '../training/training-set.js';
import { shapeErrors } from './faults.js';
import { PartFinder, type FoundPart } from './finder.js';
import type { PartModel } from './model.js';
import type { Template } from './template.js';

const DEPTHS_PX = [2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 24, 32, 48];
const CAUGHT_FRACTION = 0.9;
/** The belt is copied from this far beyond the blurred edge. */
const CLEARANCE_PX = 2;

/** A copy in which the belt beyond this point of the edge reaches `depthPx` into the part. */
function chipped(
  frame: Frame,
  { pose }: FoundPart,
  template: Template,
  point: number,
  depthPx: number,
): Frame {
  const { width, height, channels } = frame;
  const pixels =
    frame.pixels instanceof Uint16Array ? new Uint16Array(frame.pixels) : new Uint8Array(frame.pixels);
  const [u, v] = [template.us[point], template.vs[point]];
  const centre = pose.pointOf(u, v);
  const awayPx = depthPx + CLEARANCE_PX;
  const belt = pose.pointOf(u + awayPx * template.normalUs[point], v + awayPx * template.normalVs[point]);
  const indexOf = (x: number, y: number) =>
    channels *
    (Math.min(Math.max(Math.floor(y), 0), height - 1) * width +
      Math.min(Math.max(Math.floor(x), 0), width - 1));
  for (let y = Math.floor(centre.y - depthPx) + 0.5; y < centre.y + depthPx; y++) {
    for (let x = Math.floor(centre.x - depthPx) + 0.5; x < centre.x + depthPx; x++) {
      const from = indexOf(x + belt.x - centre.x, y + belt.y - centre.y);
      if (Math.hypot(x - centre.x, y - centre.y) <= depthPx)
        pixels.set(frame.pixels.subarray(from, from + channels), indexOf(x, y));
    }
  }
  return { ...frame, pixels };
}

/** The depth of a half-round chip that is caught nine times in ten, or null if none is. */
export async function smallestChipPx(
  pass: Pass,
  drawn: Mask | null,
  model: PartModel,
  limitPx: number,
): Promise<number | null> {
  const finder = new PartFinder(model);
  const { template } = finder;
  const needed: number[] = [];
  await pass((frame, index) => {
    const part = finder.find(frame, drawn).parts.at(0);
    const point = Math.floor(template.rings[0].count * ((index * GOLDEN_RATIO) % 1));
    if (!part || Number.isNaN(part.offsets[point])) return;
    const isCaught = (px: number) =>
      px >= limitPx &&
      shapeErrors(finder.find(chipped(frame, part, template, point, px), drawn)).edgePx > limitPx;
    needed.push(DEPTHS_PX.find(isCaught) ?? Infinity);
  });
  const px = needed.sort((a, b) => a - b).at(Math.ceil(CAUGHT_FRACTION * needed.length) - 1);
  return px !== undefined && Number.isFinite(px) ? px : null;
}
