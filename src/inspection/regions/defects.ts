import type { Box, Frame } from '../../imaging/frame.js';
import type { ScoreMap } from '../../imaging/grid.js';
import type { FrameSize, Model } from '../model.js';
import { findRegions, type Region } from './connected.js';
import type { Defect, Inspection } from '../result.js';
import { measureCells, type Shape } from './shape.js';

const MAX_LISTED_DEFECTS = 100;
/** Wide windows smear a strong defect this far. Its own extent is that of the cells above a share of its peak. */
const SMEAR_PX = 48;
const CORE_SHARE = 0.25;
const CRACK_ELONGATION = 2;
const MIN_CRACK_PX = 24;
const MAX_SPOT_PX = 56;
/** A region this large is an area, whatever its shape. */
const MAX_SHAPED_CELLS = 10_000;

/** The region's core: by the sharp layers if they see the defect, else by all. */
function coreOf(region: Region, map: ScoreMap, sharpValues: Float32Array | null, model: Model): Shape {
  const floorFor = (peak: number) => Math.max(model.lowThreshold, CORE_SHARE * peak);
  let sharpPeak = 0;
  for (const { y, first, last } of sharpValues ? region.runs : []) {
    for (let x = first; x <= last; x++)
      sharpPeak = Math.max(sharpPeak, sharpValues?.[y * map.columns + x] ?? 0);
  }
  const core = measureCells(region, map, floorFor(region.score));
  if (!sharpValues || sharpPeak <= model.threshold) return core;
  const sharp = measureCells(region, { ...map, values: sharpValues }, floorFor(sharpPeak));
  // They may see only a speck in a wide, soft stain.
  return sharp.lengthPx >= core.lengthPx - SMEAR_PX ? sharp : core;
}

/** The core's box, grown to whatever lies too far out to be its smear: a faint crack may run from a dark spot. */
function boxOf({ runs }: Region, cellPx: number, core: Shape | null, frame: FrameSize): Box {
  const smearPx = core ? SMEAR_PX : 0;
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

function describe(box: Box, score: number, core: Shape | null, mmPerPx: number | undefined): Defect {
  const defect: Defect = { kind: 'area', ...box, score };
  if (core && core.lengthPx >= Math.max(CRACK_ELONGATION * core.widthPx, MIN_CRACK_PX)) {
    Object.assign(defect, { kind: 'crack', length_px: Math.round(core.lengthPx), angle_deg: core.angleDeg });
  } else if (Math.max(box.width, box.height) <= MAX_SPOT_PX) defect.kind = 'spot';
  if (mmPerPx === undefined) return defect;
  const mm = (px: number) => Number((px * mmPerPx).toPrecision(4));
  return {
    ...defect,
    width_mm: mm(box.width),
    height_mm: mm(box.height),
    ...(defect.length_px && { length_mm: mm(defect.length_px) }),
  };
}

function regionsOf(map: ScoreMap, { lowThreshold, threshold, gapPx }: Model): Region[] {
  return findRegions(map, lowThreshold, threshold, Math.floor(gapPx / map.cellPx));
}

/** What makes a part a reject. In the map, defects under the minimum size are lowered to the low threshold. */
export function findDefects(
  map: ScoreMap,
  sharpValues: Float32Array | null,
  frame: FrameSize,
  model: Model,
): Pick<Inspection, 'defects' | 'defectCount'> {
  const defects: Defect[] = [];
  let defectCount = 0;
  for (const region of regionsOf(map, model)) {
    if (defectCount >= MAX_LISTED_DEFECTS && model.minDefectPx === 0) {
      defectCount++;
      continue;
    }
    const cells = region.runs.reduce((sum, run) => sum + run.last - run.first + 1, 0);
    const core = cells <= MAX_SHAPED_CELLS ? coreOf(region, map, sharpValues, model) : null;
    const box = boxOf(region, map.cellPx, core, frame);
    if (Math.max(box.width, box.height) < model.minDefectPx) {
      // Rounding to single precision must not lift it over a threshold of the same value.
      const ignored = model.lowThreshold * (1 - 1e-6);
      for (const { y, first, last } of region.runs)
        map.values.fill(ignored, y * map.columns + first, y * map.columns + last + 1);
    } else if (defectCount++ < MAX_LISTED_DEFECTS)
      defects.push(describe(box, region.score, core, model.mmPerPx));
  }
  return { defects, defectCount };
}

/** A picture of the frame's size: white on its defects, and all white if the frame as a whole is at fault. */
export function defectMask({ map, reason }: Inspection, { width, height }: FrameSize, model: Model): Frame {
  const pixels = new Uint8Array(width * height).fill(reason === 'ok' || reason === 'defect' ? 0 : 255);
  if (map && reason === 'defect') {
    const { cellPx } = map;
    for (const { y: row, first, last } of regionsOf(map, model).flatMap((region) => region.runs)) {
      for (let y = row * cellPx; y < Math.min((row + 1) * cellPx, height); y++) {
        pixels.fill(255, y * width + first * cellPx, y * width + Math.min((last + 1) * cellPx, width));
      }
    }
  }
  return { width, height, channels: 1, pixels };
}
