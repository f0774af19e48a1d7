/* Learns the shape that the good parts have in common, if they have one. */
import { findRegions } from '../../imaging/connected.js';
import type { Frame } from '../../imaging/frame.js';
import { spreadOver, type Mask } from '../../imaging/grid.js';
import { measureShape } from '../regions/shape.js';
import { boundsOf, convexHull, type Point } from '../roi/hull.js';
import { mean, median, quantile } from '../statistics/summary.js';
import type { Pass } from '../training/training-set.js';
import { anchorsIn, PartFinder, type FoundPart } from './finder.js';
import { BeltExamples, learnBelt } from './learn-belt.js';
import { BiasEstimate } from './learn-bias.js';
import { FeatureEstimate } from './learn-features.js';
import { deepest } from './locate.js';
import { goesByTexture, type Belt, type PartModel } from './model.js';
import { Pose } from './pose.js';
import { Raster, respaced } from './raster.js';
import { measureRing, pointsOf, Template } from './template.js';
import { eachCell, MAX_LINE_PX, smoothed, View } from './view.js';

export const FINE_CELL_PX = 4;
const MAX_CELL_PX = 16;
/** A wall is this many cells thick, and a hole the next number wide. */
const CELLS_PER_WALL = 8;
const CELLS_PER_HOLE = 3;
const MARGIN_PX = 2.5;
const DIRT_FRACTION = 0.1;
const BORDER_PX = 12;
/** Smaller holes, more of them or thinner walls are a texture. */
const MIN_HOLE_AREA_PX = 36;
const MAX_HOLES = 40;
const MIN_WALL_PX = 12;
/** In most frames, parts are alike up to this depth, or this fraction of their radius, and have so much of their edge in view. */
const MOST = 0.7;
const ALIKE_PX = 6;
const ALIKE_FRACTION = 0.05;
const MAX_UNSEEN = 0.15;
/** A part whose box changes by less than this ratio as it turns is round, and has no sides to be measured along. */
const ROUND_RATIO = 1.05;
/** Examples of belt and material keep this far from the edge. */
const CLEARANCE_PX = 4;
/** An edge that is often found further off than this is hidden by a mark, as are so many points beside it. */
const MAX_SHARPENING_PX = 3;
const UNMEASURED_REACH = 2;
const MAX_UNMEASURED = 0.1;

type Lines = Pick<PartModel, 'outline' | 'holes'>;

const areaOf = (ring: Point[]) => Math.abs(measureRing(ring).areaPx);
const flattened = (ring: Point[]) =>
  respaced(ring).flatMap(({ x, y }) => [x, y].map((px) => Number(px.toFixed(2)) + 0));

/** The rings in the coordinates of this pose. */
function linesOf(rings: Point[][], hasOutline: boolean, pose: Pose): Lines {
  const lines = rings.map((ring) =>
    flattened(ring.map(({ x, y }) => ({ x: pose.uOf(x, y), y: pose.vOf(x, y) }))),
  );
  return hasOutline ? { outline: lines[0], holes: lines.slice(1) } : { holes: lines };
}

function centroidOf(rings: Point[][], hasOutline: boolean): Point {
  const measured = rings.map((ring, index) => ({
    ...measureRing(ring),
    areaPx: areaOf(ring) * (hasOutline && index > 0 ? -1 : 1),
  }));
  const total = mean(measured.map(({ areaPx }) => areaPx));
  const [x, y] = (['x', 'y'] as const).map(
    (axis) => mean(measured.map((one) => one[axis] * one.areaPx)) / total,
  );
  return { x, y };
}

/** The least turn that lays the part's sides along its axes, and the longer one along the first. */
function squaringAngle(outline: Point[]): number {
  const hull = convexHull(outline);
  const turns = Array.from({ length: 900 }, (_, step) => {
    const pose = new Pose(0, 0, ((step / 900 - 0.5) * Math.PI) / 2);
    const box = boundsOf(hull.map(({ x, y }) => ({ x: pose.uOf(x, y), y: pose.vOf(x, y) })));
    return {
      angleRad: pose.angleRad,
      areaPx: (box.right - box.left) * (box.bottom - box.top),
      isTall: box.bottom - box.top > ROUND_RATIO * (box.right - box.left),
    };
  }).sort((a, b) => a.areaPx - b.areaPx);
  const [{ angleRad, areaPx, isTall }] = turns;
  return turns[turns.length - 1].areaPx > ROUND_RATIO * areaPx ? angleRad + (isTall ? Math.PI / 2 : 0) : 0;
}

/** The part whose outline is the largest in a raster of cover. A plate's own outline is only that of the raster. */
function traceRings(raster: Raster, cover: Float32Array, hasOutline: boolean): Point[][] {
  const { columns, rows, stepPx } = raster;
  const reach = Math.ceil(MAX_LINE_PX / 2 / stepPx);
  const soft = smoothed({ columns, rows, features: 1, cellPx: 1, values: cover });
  const values = spreadOver(spreadOver(soft.values, columns, reach, Math.max), columns, reach, Math.min);
  // That closes lines, and must not close small holes.
  for (const { runs } of findRegions({ ...soft, values: soft.values.map((own) => -own) }, 0, 0)) {
    const { lengthPx, widthPx } = measureShape(runs, stepPx);
    if (lengthPx > Math.min(2 * widthPx, 3 * MAX_LINE_PX)) continue;
    for (const { y, first, last } of runs) {
      values.set(soft.values.subarray(y * columns + first, y * columns + last + 1), y * columns + first);
    }
  }
  const largest = raster.trace(values).sort((a, b) => areaOf(b[0]) - areaOf(a[0]));
  const [outline, ...holes] = largest.at(0) ?? [];
  const kept = holes.filter((hole) => areaOf(hole) >= MIN_HOLE_AREA_PX);
  return hasOutline && largest.length > 0 ? [outline, ...kept] : kept;
}

/** Gives undefined for rings that make no part. `scales` stretch them to the usual size. */
function modelOf(rings: Point[][], hasOutline: boolean, belt: Belt, angleRad: number, scales = [1, 1]) {
  if (rings.length === 0 || rings.length - Number(hasOutline) > MAX_HOLES) return undefined;
  const { x, y } = centroidOf(rings, hasOutline);
  const sized = rings.map((ring) =>
    ring.map((point) => ({ x: (point.x - x) * scales[0], y: (point.y - y) * scales[1] })),
  );
  const turnRad = hasOutline ? squaringAngle(sized[0]) : 0;
  const lines = linesOf(sized, hasOutline, new Pose(0, 0, turnRad));
  const { areaPx, us, vs } = new Template(lines);
  const wallPx = hasOutline
    ? (2 * areaPx) / (us.length * Math.hypot(us[1] - us[0], vs[1] - vs[0]))
    : Infinity;
  const holePx = Math.min(...lines.holes.map((hole) => Math.sqrt(areaOf(pointsOf(hole)))));
  const cellPx = Math.round(Math.min(wallPx / CELLS_PER_WALL, holePx / CELLS_PER_HOLE, MAX_CELL_PX));
  if (wallPx < MIN_WALL_PX) return undefined;
  return {
    ...{ belt, ...lines, cellPx: Math.max(cellPx, FINE_CELL_PX), usualAngleRad: angleRad + turnRad },
    ...{ unmeasured: [], marginPx: MARGIN_PX, dirtFraction: DIRT_FRACTION },
  };
}

/** From the one frame whose part has the median area. */
async function draft(pass: Pass, drawn: Mask | null, belt: Belt): Promise<PartModel | undefined> {
  const seen: { index: number; areaPx: number; isSurrounded: boolean }[] = [];
  await pass((frame, index) => {
    const view = new View(frame, drawn, belt, FINE_CELL_PX);
    const areaPx = view.blobs('material').at(0)?.areaPx ?? 0;
    seen.push({ index, areaPx, isSurrounded: view.blobs('belt').some(({ isCut }) => isCut) });
  });
  const hasOutline = mean(seen.map(({ isSurrounded }) => Number(isSurrounded))) > 0.5;
  const { index: chosen } = seen.sort((a, b) => a.areaPx - b.areaPx)[seen.length >> 1];
  let model: PartModel | undefined;
  await pass(
    (frame) => {
      const view = new View(frame, drawn, belt, FINE_CELL_PX);
      const whole = { left: 0, top: 0, right: frame.width, bottom: frame.height };
      const bounds = hasOutline ? view.blobs('material').at(0)?.bounds : whole;
      if (!bounds || anchorsIn(view, hasOutline, 0).length === 0) return;
      const raster = new Raster(bounds, BORDER_PX);
      const cover = raster.map((x, y) => view.coverAt(x, y) || (hasOutline ? -0.01 : 0.01));
      model = modelOf(traceRings(raster, cover, hasOutline), hasOutline, belt, 0);
    },
    [chosen],
  );
  return model;
}

/** Calls `visit` with the largest part of each frame, and gives them all. */
async function eachPart(
  pass: Pass,
  drawn: Mask | null,
  model: PartModel,
  visit?: (frame: Frame, parts: FoundPart[], template: Template) => void,
): Promise<(FoundPart | undefined)[]> {
  const finder = new PartFinder(model);
  const found: (FoundPart | undefined)[] = [];
  await pass((frame) => {
    const { parts, template } = finder.find(frame, drawn);
    found.push(parts.at(0));
    if (parts.length > 0) visit?.(frame, parts, template);
  });
  return found;
}

function usualPose(parts: FoundPart[]) {
  const poses = parts.map(({ pose }) => pose);
  return {
    angleRad: Math.atan2(mean(poses.map(({ sin }) => sin)), mean(poses.map(({ cos }) => cos))),
    scales: [median(poses.map(({ scaleU }) => scaleU)), median(poses.map(({ scaleV }) => scaleV))],
  };
}

/** The shape that most parts cover. A belt that is hard to tell from them is learnt again, from all that lies around them. */
async function average(pass: Pass, drawn: Mask | null, model: PartModel): Promise<PartModel | undefined> {
  const hasOutline = model.outline !== undefined;
  const raster = new Raster(new Template(model).bounds, BORDER_PX);
  const sums = raster.map(() => (hasOutline ? -0.01 : 0.01));
  const examples = new BeltExamples();
  const shares: number[] = [];
  const found = await eachPart(pass, drawn, model, (frame, parts, template) => {
    const view = new View(frame, drawn, model.belt, model.cellPx);
    raster
      .sample(parts[0].pose, (x, y) => view.coverAt(x, y) || 0)
      .forEach((cover, at) => (sums[at] += cover));
    if (!goesByTexture(model.belt)) return;
    const places = { belt: [] as [number, number][], material: [] as [number, number][] };
    eachCell(frame, drawn, FINE_CELL_PX, (x, y) => {
      const depth = Math.max(...parts.map(({ pose }) => template.depthAt(pose.uOf(x, y), pose.vOf(x, y))));
      if (depth > CLEARANCE_PX) places.material.push([x, y]);
      else if (depth < -CLEARANCE_PX && !(view.roughCoverAt(x, y) > 0.8)) places.belt.push([x, y]);
    });
    for (const kind of ['belt', 'material'] as const) examples.add(kind, frame, places[kind], view.light);
    shares.push(places.belt.length / (places.belt.length + places.material.length));
  });
  if (found.every((part) => !part)) return undefined;
  const hasExamples = examples.belt.length > 0 && examples.material.length > 0;
  const { angleRad, scales } = usualPose(found.filter((part) => part !== undefined));
  return modelOf(
    traceRings(raster, sums, hasOutline),
    hasOutline,
    hasExamples ? learnBelt(examples, median(shares)) : model.belt,
    angleRad,
    scales,
  );
}

/** Moves each point to where the edge is usually found, which is finer than a raster. */
async function sharpen(pass: Pass, drawn: Mask | null, model: PartModel): Promise<PartModel | undefined> {
  const bias = new BiasEstimate();
  const found = await eachPart(pass, drawn, model, (frame, [part], template) =>
    bias.add(frame, part, template),
  );
  const parts = found.filter((part) => part !== undefined);
  const belt = { ...model.belt, biasPx: bias.result() };
  const { rings, us, vs, normalUs, normalVs, hasOutline } = new Template(model);
  const moved = rings.map(({ first, count }) => {
    const offsetAt = (at: number) => parts.map(({ depths }) => depths[first + ((at + count) % count)]);
    return Array.from({ length: count }, (_, at) => {
      const usualPx = median([at - 1, at, at + 1].flatMap(offsetAt));
      const px = (Math.abs(usualPx) <= MAX_SHARPENING_PX ? usualPx : 0) - belt.biasPx;
      return { x: us[first + at] + px * normalUs[first + at], y: vs[first + at] + px * normalVs[first + at] };
    });
  });
  const { angleRad, scales } = usualPose(parts);
  return parts.length > 0 ? modelOf(moved, hasOutline, belt, angleRad, scales) : undefined;
}

/** Leaves out the points at which a printed bar, for example, runs into the edge. */
async function skipMarked(pass: Pass, drawn: Mask | null, model: PartModel): Promise<PartModel | undefined> {
  const parts = (await eachPart(pass, drawn, model)).filter((part) => part !== undefined);
  const isOff = Uint8Array.from(new Template(model).us, (_, point) =>
    Number(
      quantile(
        parts.map(({ depths }) => -depths[point]),
        MOST,
      ) > MAX_SHARPENING_PX,
    ),
  );
  const unmeasured = [...isOff.keys()].filter((point) =>
    isOff.subarray(Math.max(point - UNMEASURED_REACH, 0), point + UNMEASURED_REACH + 1).includes(1),
  );
  return unmeasured.length <= MAX_UNMEASURED * isOff.length ? { ...model, unmeasured } : undefined;
}

/** `pass` goes through a few good frames. Gives undefined if they show no parts, or parts that are not alike. */
export async function learnPart(pass: Pass, drawn: Mask | null, belt: Belt): Promise<PartModel | undefined> {
  let model = await draft(pass, drawn, belt);
  for (const improve of [average, average, sharpen, skipMarked]) model &&= await improve(pass, drawn, model);
  if (!model) return undefined;
  const template = new Template(model);
  const features = new FeatureEstimate(template, model.marginPx);
  const parts = await eachPart(pass, drawn, model, (frame, [{ pose }]) => features.add(frame, pose));
  const most = (measure: (part: FoundPart) => number) =>
    quantile(
      parts.map((part) => (part ? measure(part) : Infinity)),
      MOST,
    );
  const areAlike = most(deepest) <= Math.max(ALIKE_PX, ALIKE_FRACTION * template.radiusPx);
  return areAlike && most(({ unseen }) => unseen) <= MAX_UNSEEN
    ? { ...model, features: features.result() }
    : undefined;
}
