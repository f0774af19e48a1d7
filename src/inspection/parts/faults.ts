/* What is wrong with a part's shape: as numbers for the limits, and as defects with a place and a size. */
import type { Defect, PartMeasures } from '../../contract/verdict.js';
import { grownBox, type Box, type FrameSize } from '../../imaging/frame.js';
import { toMm } from '../regions/defects.js';
import { boundsOf, type Point } from '../roi/hull.js';
import { median } from '../statistics/summary.js';
import type { FoundPart, PartsInView } from './finder.js';
import { deepest } from './locate.js';
import { measureRing, type Ring, type Template } from './template.js';

/** A fault reaches along the edge as far as it is this deep, and across this many points that are not. */
const TRACE_PX = 1;
const GAP_POINTS = 2;
/** One whose last point is no deeper than this is followed on along its slope, by up to so many points. */
const GENTLE_END_PX = 3;
const MAX_END_POINTS = 1.5;

/** How far parts are from their template. As limits, how far they may be. */
export interface ShapeErrors {
  /** The depth of a chip or a burr. */
  edgePx: number;
  /** In width or height. */
  sizePx: number;
  /** The fraction of the edge that is not in view. */
  unseen: number;
  /** How far a hole is closed, as a fraction of its radius. */
  blocked: number;
  /** How many parts there are. As a limit, the least. */
  count: number;
  /** The level of the brightest over that of the darkest. */
  shadeRatio: number;
}

function sizeErrorPx({ pose }: FoundPart, { sizePx: [width, height] }: Template): number {
  return Math.max(Math.abs(pose.scaleU - 1) * width, Math.abs(pose.scaleV - 1) * height);
}

function blockage({ depths, fillings }: FoundPart, { rings }: Template, index: number): number {
  const { first, count, isHole, radiusPx } = rings[index];
  return isHole ? Math.max(median(depths.subarray(first, first + count)) / radiusPx, fillings[index] / 2) : 0;
}

/** Of the worst part in each respect. */
export function shapeErrors({ parts, template }: PartsInView): ShapeErrors {
  const worst = (measure: (part: FoundPart) => number) => Math.max(0, ...parts.map(measure));
  return {
    edgePx: worst(deepest),
    sizePx: worst((part) => sizeErrorPx(part, template)),
    unseen: worst(({ unseen }) => unseen),
    blocked: worst((part) => Math.max(...template.rings.map((_, index) => blockage(part, template, index)))),
    count: parts.length,
    shadeRatio: worst(({ level }) => level + 1) * worst(({ level }) => 1 / (level + 1)),
  };
}

const tenths = (value: number) => Math.round(10 * value) / 10 + 0;

export function measurePart({ pose }: FoundPart, template: Template, mmPerPx?: number): PartMeasures {
  const { left, top, right, bottom } = template.bounds;
  const centre = pose.pointOf((left + right) / 2, (top + bottom) / 2);
  const [widthPx, heightPx] = [pose.scaleU * (right - left), pose.scaleV * (bottom - top)];
  return {
    x: tenths(centre.x),
    y: tenths(centre.y),
    angle_deg: tenths((-180 * pose.angleRad) / Math.PI),
    ...(template.hasOutline && { width_px: tenths(widthPx), height_px: tenths(heightPx) }),
    ...(template.hasOutline &&
      mmPerPx && { width_mm: toMm(widthPx, mmPerPx), height_mm: toMm(heightPx, mmPerPx) }),
  };
}

function boxOf(points: Point[], frame: FrameSize): Box {
  const { left, top, right, bottom } = boundsOf(points);
  const [x, y] = [Math.min(Math.round(left), frame.width - 1), Math.min(Math.round(top), frame.height - 1)];
  const [width, height] = [Math.round(right) - x, Math.round(bottom) - y].map((px) => Math.max(px, 1));
  return grownBox({ x, y, width, height }, 0, frame);
}

/** The stretches of a ring along which the edge is off in one way, as lists of points. */
function stretchesOf({ first, count }: Ring, isOff: (point: number) => boolean): number[][] {
  const stretches: number[][] = [];
  for (let at = 0; at < count; at++) {
    if (!isOff(first + at)) continue;
    const last = stretches.at(-1);
    if (last && at - last[last.length - 1] <= GAP_POINTS + 1) last.push(at);
    else stretches.push([at]);
  }
  // One may run over the ring's start.
  if (stretches.length > 1 && stretches[0][0] + count - (stretches.flat().at(-1) ?? 0) <= GAP_POINTS + 1)
    stretches[0].unshift(...(stretches.pop() ?? []));
  return stretches.map((stretch) => stretch.map((at) => first + at));
}

/** In these, a `score` is the fault's size over its limit. */
function edgeFaults(part: FoundPart, template: Template, limits: ShapeErrors, frame: FrameSize): Defect[] {
  const limitPx = limits.edgePx;
  const { pose, offsets, depths } = part;
  const { us, vs, normalUs, normalVs } = template;
  const placeOf = (point: number, px: number) =>
    pose.pointOf(us[point] + px * normalUs[point], vs[point] + px * normalVs[point]);
  return template.rings.flatMap((ring, index): Defect[] => {
    if (blockage(part, template, index) > limits.blocked) {
      const edge = Array.from({ length: ring.count }, (_, at) => placeOf(ring.first + at, 0));
      const area_px = Math.round(Math.abs(measureRing(edge).areaPx));
      return [
        {
          kind: 'missing_hole',
          ...boxOf(edge, frame),
          score: blockage(part, template, index) / limits.blocked,
          area_px,
        },
      ];
    }
    const beside = (point: number, step: number) =>
      ring.first + ((point - ring.first + ring.count + step) % ring.count);
    /** Where a fault ends beyond its last point: half way to the next, or further on if it runs out gently. */
    const endBeyond = (point: number, step: number) => {
      const next = beside(point, step);
      const [depth, second, before] = [0, 1, 2].map((back) => Math.abs(depths[beside(point, -back * step)]));
      const isGentle = depth <= GENTLE_END_PX && second > depth && before > second + TRACE_PX / 2;
      const share = isGentle ? Math.min(Math.max((2 * depth) / (before - depth), 0.5), MAX_END_POINTS) : 0.5;
      return pose.pointOf(
        us[point] + share * (us[next] - us[point]),
        vs[point] + share * (vs[next] - vs[point]),
      );
    };
    return [-1, 1].flatMap((way) =>
      stretchesOf(ring, (point) => way * depths[point] > Math.min(TRACE_PX, limitPx)).flatMap((points) => {
        const depthPx = Math.max(...points.map((point) => way * depths[point]));
        if (depthPx <= limitPx) return [];
        const ends = [endBeyond(points[0], -1), endBeyond(points[points.length - 1], 1)];
        const taught = [ends[0], ...points.map((point) => placeOf(point, 0)), ends[1]];
        const found = points.map((point) => placeOf(point, way * Math.min(way * offsets[point], depthPx)));
        const lengthPx = Math.hypot(ends[1].x - ends[0].x, ends[1].y - ends[0].y);
        return {
          kind: way > 0 ? 'burr' : 'chip',
          ...boxOf([...taught, ...found], frame),
          score: depthPx / limitPx,
          area_px: Math.round(Math.abs(measureRing([...taught, ...found.reverse()]).areaPx)),
          // One that runs all the way round has no ends.
          ...(points.length < ring.count && { length_px: Math.round(lengthPx) }),
          depth_px: tenths(depthPx),
        } satisfies Defect;
      }),
    );
  });
}

function sizeFaults(part: FoundPart, template: Template, limitPx: number, frame: FrameSize): Defect[] {
  const { pose } = part;
  const errorPx = sizeErrorPx(part, template);
  if (errorPx <= limitPx) return [];
  const edge = [...template.us].map((u, point) => pose.pointOf(u, template.vs[point]));
  const area_px = Math.round(Math.abs(pose.scaleU * pose.scaleV - 1) * template.areaPx);
  return [
    { kind: 'size', ...boxOf(edge, frame), score: errorPx / limitPx, area_px, depth_px: tenths(errorPx) },
  ];
}

/** Worst first. Each scores the threshold times its size over the limit. */
export function shapeDefects(
  { parts, template }: PartsInView,
  limits: ShapeErrors,
  threshold: number,
  frame: FrameSize,
): Defect[] {
  return parts
    .flatMap((part) => [
      ...edgeFaults(part, template, limits, frame),
      ...sizeFaults(part, template, limits.sizePx, frame),
    ])
    .map((fault) => ({ ...fault, score: threshold * fault.score }))
    .sort((a, b) => b.score - a.score);
}
