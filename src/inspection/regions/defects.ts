import type { Defect } from '../../contract/verdict.js';
import type { Box, Frame, FrameSize } from '../../imaging/frame.js';
import { indexAt, valueAt, type ScoreMap } from '../../imaging/grid.js';
import type { Model } from '../model.js';
import type { Inspection } from '../result.js';
import { findRegions, type Region } from './connected.js';
import { measureCells, type Shape } from './shape.js';

const MAX_LISTED_DEFECTS = 100;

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

function describe(box: Box, score: number, core: Shape | null, { mmPerPx, rules }: Model): Defect {
  const defect: Defect = { kind: 'area', ...box, score };
  if (core && core.lengthPx >= Math.max(rules.crackElongation * core.widthPx, rules.minCrackPx)) {
    Object.assign(defect, { kind: 'crack', length_px: Math.round(core.lengthPx), angle_deg: core.angleDeg });
  } else if (Math.max(box.width, box.height) <= rules.maxSpotPx) defect.kind = 'spot';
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
export function findDefects(map: ScoreMap, sharpMap: ScoreMap | null, frame: FrameSize, model: Model) {
  const defects: Defect[] = [];
  let defectCount = 0;
  for (const region of regionsOf(map, model)) {
    if (defectCount >= MAX_LISTED_DEFECTS && model.minDefectPx === 0) {
      defectCount++;
      continue;
    }
    const cells = region.runs.reduce((sum, run) => sum + run.last - run.first + 1, 0);
    const core = cells <= model.rules.maxShapedCells ? coreOf(region, map, sharpMap, model) : null;
    const box = boxOf(region, map.cellPx, core, core ? model.rules.smearPx : 0, frame);
    if (Math.max(box.width, box.height) < model.minDefectPx) {
      // Rounding to single precision must not lift it over a threshold of the same value.
      const ignored = model.lowThreshold * (1 - 1e-6);
      for (const { y, first, last } of region.runs)
        map.values.fill(ignored, indexAt(map, first, y), indexAt(map, last, y) + 1);
    } else if (defectCount++ < MAX_LISTED_DEFECTS) defects.push(describe(box, region.score, core, model));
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
