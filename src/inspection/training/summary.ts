import type { TrainingReport } from './train.js';

const percent = (fraction: number) => `${Number((100 * fraction).toPrecision(2))}%`;

/** What a training's report means for the line, in sentences. */
export function explainTraining(report: TrainingReport, fps?: number): string[] {
  const { suspects, scores, independentFrames, falseRejectRate, supportedRate, moreFrames } = report;
  const lines: string[] = [];
  if (suspects.length > 0) {
    lines.push(`Left out, because they look defective: ${suspects.length} of ${report.frames} images.`);
    lines.push(...suspects.map(({ name, reason }) => `  ${name} (${reason})`));
  }
  if (report.deadPixels > 0)
    lines.push(`Dead pixels, filled in from their neighbours: ${report.deadPixels}.`);
  if (report.foundEdge)
    lines.push('There is background in view: the edge of the material is followed, and its outline checked.');
  if (independentFrames < scores.length) {
    lines.push(
      `Neighbouring images are alike: the ${scores.length} count as ${independentFrames} independent ones.`,
    );
  }
  if (falseRejectRate === null)
    return [...lines, `This threshold rejects ${percent(report.rejectedFraction)} of these images.`];
  const hourly =
    fps === undefined
      ? ''
      : `, or ${Number((falseRejectRate * fps * 3600).toPrecision(3))} an hour at ${fps} frames a second`;
  lines.push(`The threshold aims at ${percent(falseRejectRate)} false rejects${hourly}.`);
  const standing = falseRejectRate < supportedRate ? 'extrapolated' : 'within its reach';
  lines.push(`The sample supports rates down to ${percent(supportedRate)}, so that is ${standing}.`);
  if (moreFrames > 0) lines.push(`${moreFrames} more images would settle it to within a factor of two.`);
  return lines;
}
