import { DEFAULT_METHOD } from '../detectors/table.js';
import type { Model } from '../model.js';
import { CRACK_WIDTH_PX } from '../painted/detection-limits.js';
import type { DetectionLimit } from '../painted/limit.js';
import { explainArea, type AreaReport } from './area-report.js';
import type { countStopped, ProposedPlace } from './known-defects.js';

export interface TrainingReport {
  frames: number;
  /** Frames that show the same piece as another, which counts once. */
  copies: number;
  /** Left out of the recipe, because they look defective or are no picture of the material. */
  suspects: { name: string; reason: string }[];
  deadPixels: number;
  area: AreaReport;
  /** Sentences on what is wrong with the camera's settings or the light. */
  cameraFaults: string[];
  /** The frames that were kept, each scored by a model that had not seen it. */
  scored: { name: string; score: number }[];
  /** How many independent frames those are worth. */
  independentFrames: number;
  /** The target; null if one of the papers' thresholds was asked for. */
  falseRejectRate: number | null;
  /** Of good parts that are stopped in any way. Higher than the target, if no safe threshold meets that. */
  expectedRate: number;
  /** The part of it that comes from the checks of a frame as a whole. */
  checkRate: number;
  /** The fraction of those scores that the threshold rejects. */
  rejectedFraction: number;
  /** The lowest rate that the sample itself shows; any lower one is extrapolated. */
  supportedRate: number;
  /** How many more frames, taken like these, would settle `settledRate` to within a factor of two. */
  moreFrames: number;
  /** The expected rate, or the lowest that a recording can settle. */
  settledRate: number;
  /** The kinds of painted gross defects that pass. */
  missedGross: { kind: string; missed: number; tried: number }[];
  detectionLimits: DetectionLimit[];
  /** Of the defective images, if any were given. */
  knownDefects: (ReturnType<typeof countStopped> & { proposed: ProposedPlace[] }) | null;
}

export const percent = (fraction: number) => `${Number((100 * fraction).toPrecision(2))}%`;
const NOUNS = { spot: 'spots', crack: `cracks, ${CRACK_WIDTH_PX} px wide`, stain: 'stains' };

/** A recipe is of no use if it stops more good parts than this, and more than the next factor times its target. */
const MAX_USABLE_RATE = 0.05;
const MAX_OVER_TARGET = 3;
const MIN_KNOWN_CAUGHT = 0.5;

/** Why a recipe is not fit to use, each reason with what to do. */
function objections(report: TrainingReport, method: string): string[] {
  const { missedGross, scored, expectedRate, falseRejectRate, knownDefects } = report;
  const worst = scored
    .toSorted((a, b) => b.score - a.score)
    .slice(0, 3)
    .map(({ name }) => name)
    .join(', ');
  const found: string[] = [];
  if (report.area.belt === 'not_found')
    found.push(
      'It cannot tell the material from the empty belt, so it would inspect the belt and check no outline. Use a belt that is darker, brighter or of another colour than the material.',
    );
  if (missedGross.length > 0) {
    const kinds = missedGross.map(({ kind, missed, tried }) => `${kind} (${missed} of ${tried})`);
    const cause =
      method === DEFAULT_METHOD
        ? `the good images show blemishes or uneven light as strong as these. Look at ${worst}; even out the light, or leave the rim out of the area. If you gave fewer steps than the default, train in full.`
        : `the method ${method} looks for one kind of defect. The default method, ${DEFAULT_METHOD}, looks for all.`;
    found.push(`It passes gross painted defects: ${kinds.join(', ')}. The likely cause is that ${cause}`);
  }
  if (expectedRate > Math.max(MAX_USABLE_RATE, MAX_OVER_TARGET * (falseRejectRate ?? 0))) {
    found.push(
      `It would stop ${percent(expectedRate)} of good parts. Look at ${worst}, and take out any that is defective. If they are good, add more images like them.`,
    );
  }
  if (knownDefects && knownDefects.caught < MIN_KNOWN_CAUGHT * knownDefects.given) {
    found.push(
      `It passes ${knownDefects.given - knownDefects.caught} of the ${knownDefects.given} defective images. Check that each shows a defect and has a mask or a box inside the inspected area, and light the surface so that its defects stand out.`,
    );
  }
  return found;
}

/** The plain answer, and then warnings of a camera that is set wrongly. */
export function judgeTraining(
  report: TrainingReport,
  { method, minDefectPx }: Pick<Model, 'method' | 'minDefectPx'>,
) {
  const found = objections(report, method);
  const answer =
    found.length > 0
      ? ['Not fit to use.', ...found]
      : [
          `Fit to use: it stops the gross defects that were painted to test it. Expect it to reject about ${percent(report.expectedRate)} of good parts.`,
        ];
  if (found.length === 0 && report.supportedRate > MAX_OVER_TARGET * report.expectedRate)
    answer.push(
      `That rate is only an estimate, since the images count as ${report.independentFrames} pieces.`,
    );
  if (minDefectPx > 0)
    answer.push(
      `As you asked, it passes every defect under ${Number(minDefectPx.toPrecision(3))} pixels, also a gross one.`,
    );
  return {
    isFit: found.length === 0,
    answer,
    warnings: report.cameraFaults.map((fault) => `Warning: ${fault}`),
  };
}

/** Says which places the heat map chose, so that a wrong one is noticed, and which labels were of no use. */
export function explainPlaces(proposed: ProposedPlace[], uninspected: string[]): string[] {
  const outside = uninspected.map(
    (name) => `The defect in ${name} lies outside the inspected area, so it was not learnt.`,
  );
  if (proposed.length === 0) return outside;
  return [
    ...outside,
    'These images had no mask or box, so the heat map chose the place. If one is wrong, give that image a mask:',
    ...proposed.map(({ name, box }) =>
      box
        ? `  ${name}: ${box.width}x${box.height} at ${box.x},${box.y}`
        : `  ${name}: nothing stands out, so it was not learnt`,
    ),
  ];
}

/** How many parts, frames or views there are in a unit such as "an hour". */
export interface Pace {
  count: number;
  unit: string;
}

/** What to expect of the threshold. */
function explainRate(
  { falseRejectRate, expectedRate }: { falseRejectRate: number; expectedRate: number },
  per?: Pace,
): string {
  const describe = (rate: number) =>
    `${percent(rate)} false rejects${per ? `, or ${Number((rate * per.count).toPrecision(3))} ${per.unit}` : ''}`;
  return expectedRate > falseRejectRate
    ? `No safe threshold meets the target of ${percent(falseRejectRate)} false rejects on these images. Expect ${describe(expectedRate)}.`
    : `The threshold is set for ${describe(falseRejectRate)}.`;
}

function explainLimits(limits: DetectionLimit[]): string[] {
  if (limits.length === 0) return [];
  const describe = ({ contrast, size_px, size_mm }: DetectionLimit) => {
    const size = size_px === null ? 'none' : `${size_px} px${size_mm ? ` (${size_mm} mm)` : ''}`;
    return `${size} at ${percent(Math.abs(contrast))}`;
  };
  const shade = limits[0].contrast < 0 ? 'dark' : 'bright';
  return [
    `The smallest ${shade} defects that it catches nine times in ten, by their contrast:`,
    ...Object.entries(NOUNS).map(
      ([kind, noun]) =>
        `  ${noun}: ${limits
          .filter((limit) => limit.kind === kind)
          .map(describe)
          .join(', ')}`,
    ),
  ];
}

function explainSample(report: TrainingReport): string[] {
  const { suspects, copies, scored, independentFrames } = report;
  const lines: string[] = [];
  if (suspects.length > 0) {
    lines.push(
      `Left out, because they look defective or do not belong: ${suspects.length} of ${report.frames} images.`,
    );
    lines.push(...suspects.map(({ name, reason }) => `  ${name} (${reason})`));
    lines.push('If any of those is a good part, others like it will be stopped too, beyond the rate below.');
  }
  if (copies > 0)
    lines.push(
      `Left out, because they are copies or near copies of others: ${copies} of ${report.frames} images.`,
    );
  if (report.deadPixels > 0)
    lines.push(`Dead pixels, filled in from their neighbours: ${report.deadPixels}.`);
  if (independentFrames < scored.length)
    lines.push(
      `Neighbouring images are alike: the ${scored.length} count as ${independentFrames} independent ones.`,
    );
  return lines;
}

/** What a training's report means for the line, in sentences. */
export function explainTraining(report: TrainingReport, per?: Pace): string[] {
  const { falseRejectRate, expectedRate, supportedRate, moreFrames, settledRate } = report;
  const lines = [...explainArea(report.area), ...explainSample(report)];
  if (falseRejectRate === null) {
    lines.push(`This threshold rejects ${percent(report.rejectedFraction)} of these images.`);
  } else {
    lines.push(explainRate({ falseRejectRate, expectedRate }, per));
    if (report.checkRate > 0)
      lines.push(
        `That counts ${percent(report.checkRate)} of good parts that are stopped for their overall shade, texture or size.`,
      );
    const standing = expectedRate < supportedRate ? 'extrapolated' : 'within its reach';
    lines.push(`The sample supports rates down to ${percent(supportedRate)}, so that is ${standing}.`);
    const settled = settledRate > expectedRate ? `rates down to ${percent(settledRate)}` : 'it';
    if (moreFrames > 0)
      lines.push(`${moreFrames} more images would settle ${settled} to within a factor of two.`);
  }
  if (report.knownDefects) {
    const { given, caught, classes, passed, proposed, uninspected } = report.knownDefects;
    lines.push(
      `It stops ${caught} of the ${given} defective images. Expect it to catch new ones less often than those that it has learnt.`,
      ...classes.map((one) => `  ${one.name}: ${one.caught} of ${one.given}`),
      ...passed.map((name) => `It still passes ${name}.`),
      ...explainPlaces(proposed, uninspected),
    );
  }
  return [...lines, ...explainLimits(report.detectionLimits)];
}
