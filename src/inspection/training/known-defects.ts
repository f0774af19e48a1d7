/* Defective images: where their defects are, and how a model does on them. */
import { findRegions } from '../../imaging/connected.js';
import { grownBox, type Box, type Frame, type FrameSet } from '../../imaging/frame.js';
import { valueAtPx, type ScoreMap } from '../../imaging/grid.js';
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
  using inspector = new Inspector(model);
  const results: Result[] = [];
  for (const [index, name] of frames.names.entries()) {
    const frame = await frames.read(index);
    const inspection = inspector.inspect(frame);
    if (inspection.reason === 'wrong_size')
      throw new Error(`${name} does not have the size of the good images.`);
    results.push(see(inspection, { frame, index, inspector }));
  }
  return results;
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

function liesOn(map: ScoreMap, { box }: DefectLabel): boolean {
  for (let y = box.y; y < box.y + box.height; y++)
    for (let x = box.x; x < box.x + box.width; x++) if (valueAtPx(map, x, y) > -Infinity) return true;
  return false;
}

/** What the model makes of each defective image. `isOutside` says that none of its labels lies on inspected material. */
export const judgeDefects = (model: Model, defects: DefectSet) =>
  inspectEach(model, defects, (inspection, { index, inspector }) => {
    const { map, verdict } = inspection;
    const labels = defects.labels?.[index] ?? [];
    const classes = labels.length > 0 ? labels.map((label) => label.class) : [defects.folderClasses?.[index]];
    return {
      name: defects.names[index],
      classes: classes.filter((name) => typeof name === 'string'),
      score: inspector.comparableScore(inspection),
      isStopped: verdict !== 'pass',
      // A frame that is stopped as a whole has no map.
      isOutside: map !== null && labels.length > 0 && !labels.some((label) => liesOn(map, label)),
    };
  });

type Judged = Awaited<ReturnType<typeof judgeDefects>>;

export const namesOutside = (judged: Judged) =>
  judged.filter(({ isOutside }) => isOutside).map(({ name }) => name);

/** How many of the images are stopped, in all and of each class, and which are not. */
export function countStopped(judged: Judged) {
  const count = (some: Judged) => ({
    given: some.length,
    caught: some.filter(({ isStopped }) => isStopped).length,
  });
  return {
    ...count(judged),
    classes: [...new Set(judged.flatMap(({ classes }) => classes))].map((name) => ({
      name,
      ...count(judged.filter(({ classes }) => classes.includes(name))),
    })),
    passed: judged.filter(({ isStopped }) => !isStopped).map(({ name }) => name),
    uninspected: namesOutside(judged),
  };
}
