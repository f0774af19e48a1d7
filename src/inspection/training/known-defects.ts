/* Defective images: where their defects are, and how a model does on them. */
import { findRegions } from '../../imaging/connected.js';
import { grownBox, type Box, type Frame, type FrameSet } from '../../imaging/frame.js';
import { valueAtPx } from '../../imaging/grid.js';
import type { DefectLabel, DefectSet } from '../../imaging/labels.js';
import { DETECTORS } from '../detectors/table.js';
import { Inspector } from '../inspector.js';
import type { Model } from '../model.js';
import { measureShape } from '../regions/shape.js';
import type { Inspection } from '../result.js';
import { peak, quantile } from '../statistics/summary.js';

/** A frame that scores under this share of the good ones does not show where its defect is. */
const MIN_RANK = 0.9;
/** A proposed place reaches as far as the scores lie this fraction of the way from the usual one to the peak. */
const CORE_FRACTION = 0.5;

/** What training made of a defective image that had no label. `box` is null if nothing in it stands out. */
export interface ProposedPlace {
  name: string;
  box: Box | null;
}

export const canLearnDefects = (model: Model) => DETECTORS[model.method].learnsDefects?.(model) ?? false;

/** What `see` makes of each frame's inspection. */
export async function inspectEach<Result>(
  model: Model,
  frames: FrameSet,
  see: (inspection: Inspection, context: { frame: Frame; index: number; inspector: Inspector }) => Result,
): Promise<Result[]> {
  const inspector = new Inspector(model);
  try {
    const results: Result[] = [];
    for (const [index, name] of frames.names.entries()) {
      const frame = await frames.read(index);
      const inspection = inspector.inspect(frame);
      if (inspection.reason === 'wrong_size')
        throw new Error(`${name} does not have the size of the good images.`);
      results.push(see(inspection, { frame, index, inspector }));
    }
    return results;
  } finally {
    inspector.close();
  }
}

/** By their verdicts, which allow for a minimum defect size. */
export const areStopped = (model: Model, frames: FrameSet) =>
  inspectEach(model, frames, ({ verdict }) => verdict !== 'pass');

function proposePlace(
  { map }: Inspection,
  frame: Frame,
  model: Model,
): Omit<DefectLabel, 'class'> | undefined {
  const usual = model.baseline.score;
  const highest = map ? peak(map.values) : NaN;
  if (!map || !(highest > quantile(model.calibration?.scores ?? [usual], MIN_RANK))) return undefined;
  const low = usual + CORE_FRACTION * (highest - usual);
  const region = findRegions(map, low, low).at(0);
  if (!region) return undefined;
  const { cellPx } = map;
  const { left, top, right, bottom } = measureShape(region.runs, cellPx);
  const box = grownBox({ x: left, y: top, width: right - left, height: bottom - top }, 0, frame);
  const cover = new Uint8Array(box.width * box.height);
  for (const { y: row, first, last } of region.runs) {
    const [from, to] = [first * cellPx - left, Math.min((last + 1) * cellPx - left, box.width)];
    for (let y = row * cellPx - top; y < (row + 1) * cellPx - top; y++)
      cover.fill(1, y * box.width + from, y * box.width + to);
  }
  return { box, cover };
}

export const lacksPlaces = ({ names, labels }: DefectSet) =>
  names.some((_, index) => !labels?.[index].length);

/** Gives each image with no label the place at which the model's heat map is highest. */
export async function placeDefects(model: Model, given: DefectSet) {
  const proposed: ProposedPlace[] = [];
  const labels = await inspectEach({ ...model, minDefectPx: 0 }, given, (inspection, { frame, index }) => {
    if (given.labels?.[index].length) return given.labels[index];
    const place = proposePlace(inspection, frame, model);
    proposed.push({ name: given.names[index], box: place?.box ?? null });
    return place ? [{ ...place, class: given.folderClasses?.[index] ?? null }] : [];
  });
  const defects: DefectSet = {
    names: given.names,
    read: (index) => given.read(index),
    labels,
    folderClasses: given.folderClasses,
  };
  return { defects, proposed };
}

/** The images of which no label lies on inspected material. */
export async function findUninspected(model: Model, defects: DefectSet): Promise<string[]> {
  const missed = await inspectEach(model, defects, ({ map }, { index }) => {
    const labels = defects.labels?.[index] ?? [];
    const isInspected = ({ box }: DefectLabel) => {
      for (let y = box.y; map && y < box.y + box.height; y++)
        for (let x = box.x; x < box.x + box.width; x++) if (valueAtPx(map, x, y) > -Infinity) return true;
      return false;
    };
    return labels.length > 0 && !labels.some(isInspected);
  });
  return defects.names.filter((_, index) => missed[index]);
}

/** How many of the images the model stops: in all, and of each class. */
export async function countStopped(model: Model, defects: DefectSet) {
  const stopped = await areStopped(model, defects);
  const classes = new Map<string, { name: string; given: number; caught: number }>();
  stopped.forEach((isStopped, index) => {
    const named = [
      defects.folderClasses?.[index],
      ...(defects.labels?.[index] ?? []).map((label) => label.class),
    ];
    for (const name of new Set(defects.labels?.[index].length ? named.slice(1) : named)) {
      if (!name) continue;
      const { given = 0, caught = 0 } = classes.get(name) ?? {};
      classes.set(name, { name, given: given + 1, caught: caught + Number(isStopped) });
    }
  });
  return { given: stopped.length, caught: stopped.filter(Boolean).length, classes: [...classes.values()] };
}
