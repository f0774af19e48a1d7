/* What a revision costs: the same painted defects, under the model before it and after it. */
import { grownBox, type Frame, type FrameSet } from '../../imaging/frame.js';
import { valueAtPx } from '../../imaging/grid.js';
import { seededRandom } from '../../simulator/random.js';
import { Inspector } from '../inspector.js';
import type { Model } from '../model.js';
import { FAINT_PAINTERS } from './faint.js';
import { sitesIn, type Site } from './sites.js';

const SITES = 30;
/** A defect's score is the highest this near its middle, since the frame may fail elsewhere. */
const REACH_PX = 24;
/** The mean of fewer defects would be chance, so those that lack count as unchanged. */
const MIN_CAUGHT = 4;

function scoreAt(inspector: Inspector, frame: Frame, site: Site): number {
  const { map } = inspector.inspect(frame);
  const { x, y, width, height } = grownBox({ ...site, width: 0, height: 0 }, REACH_PX, frame);
  let highest = 0;
  for (let row = y; map && row < y + height; row += map.cellPx) {
    for (let column = x; column < x + width; column += map.cellPx)
      highest = Math.max(highest, valueAtPx(map, column, row));
  }
  return highest;
}

/** By what fraction the scores fall of the defects that are painted on these frames and caught, for the worst kind. */
export async function lostSensitivity(before: Model, after: Model, frames: FrameSet): Promise<number> {
  using old = new Inspector({ ...before, minDefectPx: 0 });
  using revised = new Inspector({ ...after, minDefectPx: 0 });
  const kinds = Object.values(FAINT_PAINTERS).map((painter) => ({ painter, caught: 0, falls: 0 }));
  for await (const site of sitesIn(frames, [...frames.names.keys()], before, SITES, seededRandom(SITES))) {
    const unpainted = site.painted(() => undefined);
    if (scoreAt(old, unpainted, site) > before.threshold) continue;
    for (const kind of kinds) {
      const frame = site.painted(kind.painter(site));
      const score = scoreAt(old, frame, site);
      if (!(score > before.threshold)) continue;
      kind.caught++;
      kind.falls += 1 - scoreAt(revised, frame, site) / score;
    }
  }
  return Math.max(...kinds.map(({ caught, falls }) => falls / Math.max(caught, MIN_CAUGHT)));
}
