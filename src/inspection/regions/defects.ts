import { isShapeFault, type Defect } from '../../contract/verdict.js';
import type { Box, Frame, FrameSize } from '../../imaging/frame.js';
import { indexAt, valueAt, type ScoreMap } from '../../imaging/grid.js';
import type { Model } from '../model.js';
import type { Inspection } from '../result.js';
import type { Rules } from '../rules.js';
import { cellCount, findRegions, type Region } from '../../imaging/connected.js';
import { PixelOutline, searchBox } from './pixel-outline.js';
import { measureCells, measureShape, traceCourse, type Shape } from './shape.js';

export const MAX_LISTED_DEFECTS = 100;
const MAX_OUTLINED_DEFECTS = 30;

interface Measured {
  region: Region;
  box: Box;
  /** Its outline, or else its core. Null for a region too large to have a shape. */
  shape: Shape | null;
  areaPx: number;
  /** NaN if its pixels were not looked at. */
  contrast: number;
}

/** The region's core: by the sharp layers if they see the defect, else by all. */
function coreOf(region: Region, map: ScoreMap, sharpMap: ScoreMap | null, model: Model): Shape {
  const floorFor = (peak: number) => Math.max(model.lowThreshold, model.rules.coreFraction * peak);
  const core = measureCells(region, map, floorFor(region.score));
  if (!sharpMap) return core;
  let sharpPeak = 0;
  for (const { y, first, last } of region.runs) {
    for (let x = first; x <= last; x++) sharpPeak = Math.max(sharpPeak, valueAt(sharpMap, x, y));
  }
  if (sharpPeak <= model.threshold) return core;
  const sharp = measureCells(region, sharpMap, floorFor(sharpPeak));
  // The sharp layers may see only a speck in a wide, soft stain.
  return sharp.lengthPx >= core.lengthPx - model.rules.smearPx ? sharp : core;
}

/** The core's box, grown to whatever lies too far out to be its smear: a faint crack may run from a dark spot. */
function boxOf({ runs }: Region, cellPx: number, core: Shape | null, smearPx: number, frame: FrameSize): Box {
  let [left, right] = [core?.left ?? Infinity, core?.right ?? 0];
  for (const { first, last } of runs) {
    left = Math.min(left, first * cellPx + smearPx);
    right = Math.max(right, (last + 1) * cellPx - smearPx);
  }
  const top = Math.min(core?.top ?? Infinity, runs[0].y * cellPx + smearPx);
  const bottom = Math.max(core?.bottom ?? 0, (runs[runs.length - 1].y + 1) * cellPx - smearPx);
  return {
    x: left,
    y: top,
    width: Math.min(right, frame.width) - left,
    height: Math.min(bottom, frame.height) - top,
  };
}

/** A crack's length, direction and course. */
function crackFields(shape: Shape, { courseStepPx }: Rules): Partial<Defect> {
  const angle_deg = Math.round(180 - (shape.angleRad * 180) / Math.PI) % 180;
  if (courseStepPx === 0) return { length_px: Math.round(shape.lengthPx), angle_deg };
  const { course, lengthPx } = traceCourse(shape, courseStepPx);
  return { length_px: Math.round(lengthPx), angle_deg, course };
}

function describe({ region, box, shape, areaPx, contrast }: Measured, { mmPerPx, rules }: Model): Defect {
  const defect: Defect = { kind: 'area', ...box, score: region.score, area_px: areaPx };
  if (Number.isFinite(contrast)) defect.contrast = Number(contrast.toFixed(2));
  if (shape && shape.lengthPx >= Math.max(rules.crackElongation * shape.widthPx, rules.minCrackPx)) {
    Object.assign(defect, { kind: 'crack' }, crackFields(shape, rules));
  } else if (Math.max(box.width, box.height) <= rules.maxSpotPx) defect.kind = 'spot';
  return withMillimetres(defect, mmPerPx);
}

export const toMm = (px: number, mmPerPx: number) => Number((px * mmPerPx).toPrecision(4));

export function withMillimetres(defect: Defect, mmPerPx: number | undefined): Defect {
  if (mmPerPx === undefined) return defect;
  const mm = (px: number) => toMm(px, mmPerPx);
  return {
    ...defect,
    width_mm: mm(defect.width),
    height_mm: mm(defect.height),
    ...(defect.length_px && { length_mm: mm(defect.length_px) }),
    ...(defect.depth_px && { depth_mm: mm(defect.depth_px) }),
    area_mm2: mm((defect.area_px ?? 0) * mmPerPx),
  };
}

/** How far `outer` reaches beyond `inner`, on the side where that is furthest. */
const reachBeyond = (outer: Shape, inner: Shape) =>
  Math.max(
    inner.left - outer.left,
    inner.top - outer.top,
    outer.right - inner.right,
    outer.bottom - inner.bottom,
  );

/**
 * Whether an outline agrees with the cells over the threshold. The pixels may show only a part of a faint
 * crack, or lead off into dark grain.
 */
function explains(outline: Shape, cells: Shape, score: number, { rules, threshold }: Model): boolean {
  const haloPx =
    rules.haloPx * Math.min(1, Math.sqrt(score / threshold / rules.fullHaloRatio)) + outline.widthPx;
  return reachBeyond(cells, outline) <= haloPx && reachBeyond(outline, cells) <= cells.cellPx;
}

/** Gives a function that measures one region after another, in pixels while the budget for that lasts. */
function measurer(regions: Region[], map: ScoreMap, sharpMap: ScoreMap | null, frame: Frame, model: Model) {
  const { rules } = model;
  const areaPx = regions.reduce((sum, region) => sum + cellCount(region), 0) * map.cellPx ** 2;
  // Outlines of a few among so many would only delay the reject, unless sizes decide the verdict.
  const isAllOver = regions.length > MAX_OUTLINED_DEFECTS || areaPx > rules.outlineBudgetPx;
  let budgetPx = isAllOver && model.minDefectPx === 0 ? 0 : rules.outlineBudgetPx;
  return (region: Region): Measured => {
    const cells = cellCount(region);
    if (cells > rules.maxShapedCells)
      return {
        region,
        box: boxOf(region, map.cellPx, null, 0, frame),
        shape: null,
        areaPx: cells * map.cellPx ** 2,
        contrast: NaN,
      };
    const core = coreOf(region, map, sharpMap, model);
    const inCells = {
      region,
      box: boxOf(region, map.cellPx, core, rules.smearPx, frame),
      shape: core,
      areaPx: core.areaPx,
    };
    if (budgetPx === 0) return { ...inCells, contrast: NaN };
    const searched = searchBox(measureShape(region.runs, map.cellPx), frame, rules.outlineMarginPx);
    if (searched.width * searched.height > budgetPx) return { ...inCells, contrast: NaN };
    budgetPx -= searched.width * searched.height;
    const pixels = new PixelOutline(frame, map, core, searched);
    const outline = pixels.trace(rules);
    if (!outline || !explains(outline, measureCells(region, map, model.threshold), region.score, model))
      return { ...inCells, contrast: pixels.contrast(core) };
    const box = {
      x: outline.left,
      y: outline.top,
      width: outline.right - outline.left,
      height: outline.bottom - outline.top,
    };
    return { region, box, shape: outline, areaPx: outline.areaPx, contrast: pixels.contrast(outline) };
  };
}

function regionsOf(map: ScoreMap, { lowThreshold, threshold, gapPx }: Model): Region[] {
  return findRegions(map, lowThreshold, threshold, Math.floor(gapPx / map.cellPx));
}

/** What makes a part a reject. In the map, defects under the minimum size are lowered to the low threshold. */
export function findDefects(map: ScoreMap, sharpMap: ScoreMap | null, frame: Frame, model: Model) {
  const regions = regionsOf(map, model);
  const measure = measurer(regions, map, sharpMap, frame, model);
  const defects: Defect[] = [];
  let defectCount = 0;
  for (const region of regions) {
    if (defectCount >= MAX_LISTED_DEFECTS && model.minDefectPx === 0) {
      defectCount++;
      continue;
    }
    const measured = measure(region);
    if (Math.max(measured.box.width, measured.box.height) < model.minDefectPx) {
      // Rounding to single precision must not lift it over a threshold of the same value.
      const ignored = model.lowThreshold * (1 - 1e-6);
      for (const { y, first, last } of region.runs)
        map.values.fill(ignored, indexAt(map, first, y), indexAt(map, last, y) + 1);
    } else if (defectCount++ < MAX_LISTED_DEFECTS) defects.push(describe(measured, model));
  }
  return { defects, defectCount };
}

/** A picture of the frame's size: white on its defects, and all white if the frame as a whole is at fault. */
export function defectMask(
  { map, reason, defects }: Inspection,
  sharpMap: ScoreMap | null,
  frame: Frame,
  model: Model,
): Frame {
  const { width, height } = frame;
  const pixels = new Uint8Array(width * height).fill(reason === 'ok' || reason === 'defect' ? 0 : 255);
  if (map && reason === 'defect') {
    const regions = regionsOf(map, model);
    for (const { region, shape } of regions.map(measurer(regions, map, sharpMap, frame, model))) {
      const { runs, cellPx } = shape?.cellPx === 1 ? shape : { ...region, cellPx: map.cellPx };
      for (const { y: row, first, last } of runs) {
        for (let y = row * cellPx; y < Math.min((row + 1) * cellPx, height); y++)
          pixels.fill(255, y * width + first * cellPx, y * width + Math.min((last + 1) * cellPx, width));
      }
    }
  }
  for (const box of defects.filter(isShapeFault)) {
    for (let y = box.y; y < box.y + box.height; y++)
      pixels.fill(255, y * width + box.x, y * width + box.x + box.width);
  }
  return { width, height, channels: 1, pixels };
}
