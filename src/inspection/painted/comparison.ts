/* What a revision costs: the same painted defects, under the model before it and after it. */
import { grownBox, type Frame, type FrameSet } from '../../imaging/frame.js';
import { valueAtPx } from '../../imaging/grid.js';
import { seededRandom } from '../../simulator/random.js';
import { Inspector } from '../inspector.js';
import type { Model } from '../model.js';
import { FAINT_PAINTERS } from './faint.js';
import { sitesIn, type Site } from './sites.js';

const SITES = 20;
/** A defect counts as caught by the scores this near its middle, since the frame may fail elsewhere. */
const REACH_PX = 24;
/** A share of fewer defects would be chance. */
const MIN_CAUGHT = 10;

function failsAt(inspector: Inspector, frame: Frame, site: Site): boolean {
  const { map, threshold } = inspector.inspect(frame);
  const { x, y, width, height } = grownBox({ ...site, width: 0, height: 0 }, REACH_PX, frame);
  for (let row = y; map && row < y + height; row += map.cellPx) {
    for (let column = x; column < x + width; column += map.cellPx)
      if (valueAtPx(map, column, row) > threshold) return true;
  }
  return false;
}

/** Of the defects painted on these frames that `before` catches, the share that `after` does not. */
export async function lostShare(before: Model, after: Model, frames: FrameSet): Promise<number> {
  const [old, revised] = [before, after].map((model) => new Inspector({ ...model, minDefectPx: 0 }));
  let [caught, lost] = [0, 0];
  try {
    for await (const site of sitesIn(frames, [...frames.names.keys()], before, SITES, seededRandom(SITES))) {
      if (
        failsAt(
          old,
          site.painted(() => undefined),
          site,
        )
      )
        continue;
      for (const painter of Object.values(FAINT_PAINTERS)) {
        const paint = painter(site);
        const frame = paint && site.painted(paint);
        if (!frame || !failsAt(old, frame, site)) continue;
        caught++;
        if (!failsAt(revised, frame, site)) lost++;
      }
    }
  } finally {
    old.close();
    revised.close();
  }
  return lost / Math.max(caught, MIN_CAUGHT);
}
