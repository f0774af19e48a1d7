import Mustache from 'mustache';
import type { RollReader } from '../../audit/roll-reader.js';
import { layOutMap, roundStep } from '../../web/map.js';
import { timeOf } from '../printable.js';
import { nameOf } from '../wording.js';
import type { GradedDefect, RollReport } from './report.js';
import { TEMPLATE } from './template.js';

/** More would not open in a browser. CSV and JSON have all. */
const MAX_SHOWN = 2000;
const MAX_STRETCHES = 6;
const MIN_STRETCH_M = 20;
const MAX_CHART_POINTS = 1000;

function headlines({
  grade,
  points,
  points_per_100_m2,
  max_points_per_100_m2,
  length_m,
  inspected_m,
  width_mm,
  defects,
  gaps,
}: RollReport) {
  const dismissed = defects.filter((defect) => defect.dismissed).length;
  // Rounded down, so that no gap shows as 100%.
  const coverage = length_m > 0 ? `${Math.floor((1000 * inspected_m) / length_m + 1e-9) / 10}%` : '–';
  return [
    { name: 'Grade', value: grade, style: grade, note: `Limit: ${max_points_per_100_m2} points per 100 m²` },
    { name: 'Points per 100 m²', value: points_per_100_m2?.toFixed(1) ?? '–', note: `Points: ${points}` },
    { name: 'Length', value: `${length_m.toFixed(2)} m`, note: `${width_mm.toFixed(0)} mm wide` },
    { name: 'Inspected', value: coverage, note: `${inspected_m.toFixed(2)} m; gaps: ${gaps.length}` },
    { name: 'Defects', value: defects.length - dismissed, note: `Dismissed besides: ${dismissed}` },
  ];
}

function problems({ ended_at, missing_records, defects, gaps }: RollReport): string[] {
  return [
    ended_at === null && 'This roll is still running.',
    gaps.some(({ estimated }) => estimated) &&
      'The length of a gap was estimated, so the positions after it may be off.',
    missing_records > 0 &&
      `Defects and gaps that are no longer in the log, or never reached it: ${missing_records}.`,
    Math.max(defects.length, gaps.length) > MAX_SHOWN &&
      `Only the ${MAX_SHOWN} worst defects and longest gaps are shown. The CSV has all.`,
  ].filter((problem) => problem !== false);
}

function widthChart({ widths, length_m }: RollReport) {
  if (widths.length === 0) return null;
  const sorted = widths.map(({ width_mm }) => width_mm).sort((a, b) => a - b);
  const [min, max] = [sorted[0], sorted[sorted.length - 1]];
  const [low, high] = [Math.floor(0.98 * min), Math.ceil(1.02 * max)];
  const group = Math.ceil(widths.length / MAX_CHART_POINTS);
  // The narrowest of each group, since that is what a buyer minds.
  const drawn = Array.from({ length: Math.ceil(widths.length / group) }, (_, index) =>
    widths.slice(index * group, (index + 1) * group).reduce((a, b) => (b.width_mm < a.width_mm ? b : a)),
  );
  const line = [...drawn, { ...drawn[drawn.length - 1], position_m: length_m }].map(
    ({ position_m, width_mm }) =>
      `${((1000 * position_m) / (length_m || 1)).toFixed(1)},${((100 * (high - width_mm)) / (high - low)).toFixed(1)}`,
  );
  return { min, max, low, high, line: line.join(' ') };
}

function reviewOf({
  dismissed,
  kind,
  found_kind,
  reviewed_by,
  reviewed_why,
  reviewed_at,
}: GradedDefect): string | null {
  if (reviewed_at === null) return null;
  const what = dismissed ? 'Dismissed' : kind === found_kind ? 'Confirmed' : `Reclassed from ${found_kind}`;
  return `${what} by ${nameOf(reviewed_by ?? '')}, ${timeOf(reviewed_at)}: ${reviewed_why ?? ''}`;
}

/** The `MAX_SHOWN` that weigh most, in their own order. */
function heaviest<Item>(items: Item[], weight: (item: Item) => number): Item[] {
  const chosen = new Set(items.toSorted((a, b) => weight(b) - weight(a)).slice(0, MAX_SHOWN));
  return items.filter((item) => chosen.has(item));
}

/** One HTML page that needs no other file. */
export function rollPage(report: RollReport, reader: RollReader, station: string): string {
  const { roll, roll_id, recipe, started_at, ended_at, length_m, width_mm } = report;
  const defects = heaviest(report.defects, ({ points, score }) => points + score / (1 + score));
  const gaps = heaviest(report.gaps, ({ from_m, to_m }) => to_m - from_m);
  const stretchM =
    length_m <= MIN_STRETCH_M ? length_m || 1 : Math.max(MIN_STRETCH_M, roundStep(length_m / MAX_STRETCHES));
  const stretches = Array.from({ length: Math.max(1, Math.ceil(length_m / stretchM)) }, (_, index) => {
    const fromM = index * stretchM;
    const filled = `${Math.min(100, (100 * (length_m - fromM)) / stretchM)}%`;
    return {
      fromM,
      filled,
      ...layOutMap({ fromM, toM: fromM + stretchM, widthMm: width_mm }, defects, gaps),
    };
  });
  return Mustache.render(TEMPLATE, {
    ...{ roll, station, recipe, stretches },
    period: `From ${timeOf(started_at)}${ended_at === null ? '' : ` to ${timeOf(ended_at)}`}.`,
    headlines: headlines(report),
    problems: problems(report),
    widthChart: widthChart(report),
    gapRows: gaps.map(({ from_m, to_m, reason, estimated }) => ({
      reason: reason.replaceAll('_', ' '),
      from: from_m.toFixed(3),
      to: to_m.toFixed(3),
      estimated,
    })),
    cards: defects.map((defect) => {
      const jpeg = reader.picture(roll_id, defect.defect_id);
      return {
        ...defect,
        position: defect.position_m.toFixed(3),
        review: reviewOf(defect),
        picture: jpeg && `data:image/jpeg;base64,${jpeg.toString('base64')}`,
      };
    }),
  });
}
