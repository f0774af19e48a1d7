/* Measures where a part's edge lies, along the normals of its template. */
import { goesByTexture } from './model.js';
import type { Pose } from './pose.js';
import type { Template } from './template.js';
import type { View } from './view.js';

/** A search ends once it has gone this many pixels' worth of evidence past the best place so far. */
const OVERSHOOT_PX = 2.5;
/** Up to here, an offset is its own depth. */
const NEAR_PX = 1.5;
/** Each offset is the median of its own and its neighbours'. Texture is a noisy cue, so it takes this many on each side. */
const TEXTURE_REACH = 4;

/**
 * How far outside this point of the template the edge lies, or NaN if the point is not in view. The edge is the place
 * with the most material before it and the most belt after it, so a speck on either side does not move it.
 */
export function findEdge(view: View, template: Template, pose: Pose, point: number): number {
  const u = template.us[point] + view.belt.biasPx * template.normalUs[point];
  const v = template.vs[point] + view.belt.biasPx * template.normalVs[point];
  const x = pose.xOf(u, v);
  const y = pose.yOf(u, v);
  const dx = pose.xOf(u + template.normalUs[point], v + template.normalVs[point]) - x;
  const dy = pose.yOf(u + template.normalUs[point], v + template.normalVs[point]) - y;
  let best = 0;
  let bestPx = 0;
  for (let way = -1; way <= 1; way += 2) {
    let sum = 0;
    let highest = 0;
    for (let px = 0.5; px < template.radiusPx && sum > highest - OVERSHOOT_PX; px++) {
      const cover = view.coverAt(x + way * px * dx, y + way * px * dy);
      if (Number.isNaN(cover)) {
        if (px < 1) return NaN;
        break;
      }
      sum += way * cover;
      if (sum > highest) highest = sum;
      if (sum > best) [best, bestPx] = [sum, way * (px + 0.5)];
    }
  }
  // The pixels on its two sides tell the fraction.
  const inner = view.coverAt(x + (bestPx - 0.5) * dx, y + (bestPx - 0.5) * dy);
  const outer = view.coverAt(x + (bestPx + 0.5) * dx, y + (bestPx + 0.5) * dy);
  return bestPx + ((inner + outer) / 2 || 0);
}

/** A part's edge against its template's, for each point. Both are positive for too much material. */
export interface Edges {
  /** Along the normal, as far as the difference goes. NaN where the edge is not in view. */
  offsets: Float32Array;
  /** The greatest distance from the template's edge on that way. Beside a corner, it is less than the offset. */
  depths: Float32Array;
}

export function measureEdges(view: View, template: Template, pose: Pose): Edges {
  const { us, vs, normalUs, normalVs } = template;
  const found = us.map((_, point) =>
    template.unmeasured[point] ? 0 : findEdge(view, template, pose, point),
  );
  const offsets = found.slice();
  const reach = goesByTexture(view.belt) ? TEXTURE_REACH : 1;
  const near = new Float32Array(2 * reach + 1);
  for (const { first, count } of template.rings) {
    for (let at = 0; at < count; at++) {
      // Sorted as they come, since this runs for every point of every frame.
      for (let taken = 0; taken < near.length; taken++) {
        const offset = found[first + ((at + count - reach + taken) % count)] || 0;
        let place = taken;
        for (; place > 0 && near[place - 1] > offset; place--) near[place] = near[place - 1];
        near[place] = offset;
      }
      if (!Number.isNaN(found[first + at])) offsets[first + at] = near[reach];
    }
  }
  const depths = offsets.map((offset, point) => {
    if (!(Math.abs(offset) > NEAR_PX)) return offset || 0;
    const way = Math.sign(offset);
    let deepest = 0;
    for (let px = Math.abs(offset) % 1; px <= Math.abs(offset); px++) {
      const depth =
        -way *
        template.depthAt(us[point] + way * px * normalUs[point], vs[point] + way * px * normalVs[point]);
      if (depth < -0.5 && px > NEAR_PX) {
        // The way has crossed a hole or a wall, and what lies beyond is as it should be.
        offsets[point] = way * (px + depth);
        break;
      }
      deepest = Math.max(deepest, Math.min(depth, px));
    }
    return way * deepest;
  });
  return { offsets, depths };
}
