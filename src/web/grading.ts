/* The four-point system of ASTM D5430. */
import { SURFACE_KINDS } from '../contract/verdict.js';
import type { WebDefect } from '../contract/web.js';

/** Only an operator can tell a hole. */
export const GRADED_KINDS = [...SURFACE_KINDS, 'hole'] as const;
export type GradedKind = (typeof GRADED_KINDS)[number];

/** A defect up to each of these sizes gets 1, 2 and 3 points. */
const CLASSES_MM = [75, 150, 230];
const SMALL_HOLE_MM = 25;
const MAX_POINTS = 4;
const RUNNING_MM = 1000;

export type Gradable = Pick<WebDefect, 'position_m' | 'length_mm' | 'width_mm'> & { kind: GradedKind };

/** The points that a defect gets in each metre from `first` to `last`. */
function penalty({ position_m, length_mm, width_mm, kind }: Gradable) {
  const first = Math.max(0, Math.floor(position_m));
  if (length_mm > RUNNING_MM)
    return { first, last: Math.ceil(position_m + length_mm / 1000 - 1e-9) - 1, points: MAX_POINTS };
  const sizeMm = Math.max(length_mm, width_mm);
  const holePoints = sizeMm > SMALL_HOLE_MM ? MAX_POINTS : 2;
  return {
    first,
    last: first,
    points: kind === 'hole' ? holePoints : 1 + CLASSES_MM.filter((mm) => sizeMm > mm).length,
  };
}

/** Before the cap for a metre. */
export function pointsOf(defect: Gradable): number {
  const { first, last, points } = penalty(defect);
  return points * (last - first + 1);
}

/** Of the metres from `fromM` on. No metre gets more than four. */
export function totalPoints(defects: Iterable<Gradable>, fromM = 0): number {
  const byMetre = new Map<number, number>();
  for (const defect of defects) {
    const { first, last, points } = penalty(defect);
    for (let metre = Math.max(first, Math.floor(fromM)); metre <= last; metre++)
      byMetre.set(metre, Math.min(MAX_POINTS, (byMetre.get(metre) ?? 0) + points));
  }
  return [...byMetre.values()].reduce((sum, points) => sum + points, 0);
}

export const pointsPer100M2 = (points: number, lengthM: number, widthMm: number) =>
  (points * 100_000) / (lengthM * widthMm);
