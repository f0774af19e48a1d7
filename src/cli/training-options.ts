import { InvalidArgumentError, Option, type Command } from 'commander';
import { readImage } from '../imaging/files/read.js';
import type { Box } from '../imaging/frame.js';
import {
  DEFAULT_METHOD,
  METHOD_OPTIONS,
  METHODS,
  parseMethodOptions,
} from '../inspection/detectors/table.js';
import type { TrainingOptions } from '../inspection/training/options.js';
import type { Pace } from '../inspection/training/summary.js';
import { DEFAULT_ALARMS_PER_1000_M, viewsPer1000M } from '../web/aim.js';
import { integerBetween, numberBetween, rateOption } from './options.js';
import { tolerancesOf, withToleranceOptions, type ToleranceFlags } from './tolerances.js';

/** The detectors' own options come besides these. */
export interface TrainingFlags
  extends
    Pick<TrainingOptions, 'method' | 'falseRejectRate' | 'mmPerPx' | 'minDefectPx' | 'reference'>,
    ToleranceFlags {
  falseAlarmsPerHour?: number;
  falseAlarmsPer1000M?: number;
  fps?: number;
  viewMm?: number;
  bits?: number;
  defects?: string;
  dark?: string;
  flat?: string;
  empty?: string;
  area?: Box[];
  mask?: string;
  edge: boolean;
  minDefectMm?: number;
}

const attributeOf = (flag: string) => new Option(flag).attributeName();

function parseBox(text: string): Box {
  const parts = text.split(',');
  if (parts.length !== 4) throw new InvalidArgumentError('Expected x,y,width,height in pixels.');
  const [x, y, width, height] = parts.map(integerBetween(0, 65535));
  return { x, y, width, height };
}

const parseArea = (text: string, earlier: Box[] = []) => [...earlier, parseBox(text)];

/** One option for each flag, which says what it means to each method that has it. */
function optionsOfMethods(setThreshold: boolean): Option[] {
  const chosen = METHOD_OPTIONS.filter(({ setsThreshold = false }) => setsThreshold === setThreshold);
  return [...new Set(chosen.map(({ flag }) => flag))].map((flag) => {
    const offers = chosen.filter((option) => option.flag === flag);
    return new Option(flag, offers.map(({ method, description }) => `${method}: ${description}`).join('; '));
  });
}

/** The options that `train` and `eval` have in common. */
export function withTrainingOptions(command: Command): Command {
  const thresholds = [
    rateOption('fraction of good parts to reject (default: 0.01)'),
    new Option('--false-alarms-per-hour <n>', 'the same for continuous mode; needs --fps').argParser(
      numberBetween(1e-3, 1e6),
    ),
    new Option(
      '--false-alarms-per-1000-m <n>',
      `the same for a web; needs --view-mm (default with that: ${DEFAULT_ALARMS_PER_1000_M})`,
    ).argParser(numberBetween(1e-3, 1e6)),
    ...optionsOfMethods(true),
  ];
  command.optionsGroup('Threshold:');
  for (const option of thresholds) {
    const others = thresholds.filter((other) => other !== option);
    command.addOption(option.conflicts(others.map((other) => other.attributeName())));
  }
  command
    .option('--fps <n>', "the line's frames a second", numberBetween(0.001, 10_000))
    .option(
      '--view-mm <mm>',
      "the length of web that a frame shows; a web station's --config gives it",
      numberBetween(0.1, 1e5),
    )
    .optionsGroup('Area and size:')
    .option('--area <x,y,width,height>', 'inspect only this rectangle; repeat for several', parseArea)
    .addOption(new Option('--mask <image>', 'inspect only where this image is white').conflicts('area'))
    .option('--empty <dir>', 'images of the belt with no material on it')
    .addOption(new Option('--no-edge', "do not look for the material's edge or shape").conflicts('empty'))
    .option('--reference <x,y,width,height>', 'a patch that is no material, and shows the light', parseBox)
    .option('--mm-per-px <mm>', 'report sizes in millimetres too', numberBetween(1e-6, 1e4))
    .option('--min-defect-px <px>', 'ignore defects whose box is smaller', numberBetween(0, 65535))
    .addOption(
      new Option('--min-defect-mm <mm>', 'the same; needs --mm-per-px')
        .argParser(numberBetween(0, 1e6))
        .conflicts('minDefectPx'),
    )
    .optionsGroup('Tolerances:');
  withToleranceOptions(command)
    .optionsGroup('Method:')
    .addOption(
      new Option('--method <name>', `how defects are found (default: ${DEFAULT_METHOD})`).choices(METHODS),
    );
  for (const option of optionsOfMethods(false)) command.addOption(option);
  return command
    .option(
      '--defects <dir>',
      'also learn from these defective images, with their masks or COCO file if they have any',
    )
    .option('--dark <dir>', 'frames taken with the lens covered')
    .option('--flat <dir>', 'frames of a blank, even surface')
    .optionsGroup('Options:');
}

function webRateOf({ falseAlarmsPer1000M: alarms, viewMm }: TrainingFlags): number | undefined {
  if (viewMm === undefined && alarms === undefined) return undefined;
  if (viewMm === undefined)
    throw new Error('--false-alarms-per-1000-m needs --view-mm, or the --config of a station in web mode.');
  const rate = (alarms ?? DEFAULT_ALARMS_PER_1000_M) / viewsPer1000M(viewMm);
  if (rate > 0.5) throw new Error(`That aim would reject most views of ${viewMm} mm.`);
  return rate;
}

function rateOf(flags: TrainingFlags): number | undefined {
  const { falseRejectRate, falseAlarmsPerHour, fps } = flags;
  if (falseAlarmsPerHour === undefined) return falseRejectRate ?? webRateOf(flags);
  if (fps === undefined)
    throw new Error('--false-alarms-per-hour needs --fps, the frames a second on the line.');
  const rate = falseAlarmsPerHour / (3600 * fps);
  if (rate > 0.5)
    throw new Error(
      `${falseAlarmsPerHour} false alarms an hour at ${fps} frames a second would reject most frames.`,
    );
  return rate;
}

function minDefectPx({ minDefectPx, minDefectMm, mmPerPx }: TrainingFlags): number | undefined {
  if (minDefectMm === undefined) return minDefectPx;
  if (mmPerPx === undefined) throw new Error('--min-defect-mm needs --mm-per-px.');
  return minDefectMm / mmPerPx;
}

export async function trainingOptions(flags: TrainingFlags): Promise<TrainingOptions> {
  const { method = DEFAULT_METHOD, mmPerPx, mask } = flags;
  const given = new Map<string, unknown>(Object.entries(flags));
  const own = METHOD_OPTIONS.map(({ key, flag }) => [key, given.get(attributeOf(flag))] as const);
  const methodOptions = Object.fromEntries(own.filter(([, value]) => value !== undefined));
  // A mistake is reported before any image is read.
  parseMethodOptions(method, methodOptions);
  return {
    method,
    methodOptions,
    mmPerPx,
    falseRejectRate: rateOf(flags),
    minDefectPx: minDefectPx(flags),
    findEdge: flags.edge,
    reference: flags.reference,
    tolerances: tolerancesOf(flags, mmPerPx),
    area: mask === undefined ? flags.area : await readImage(mask),
  };
}

export function paceOf({ fps, viewMm }: TrainingFlags): Pace | undefined {
  if (viewMm) return { count: viewsPer1000M(viewMm), unit: 'in 1,000 m' };
  return fps ? { count: 3600 * fps, unit: 'an hour' } : undefined;
}
