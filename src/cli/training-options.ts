import { InvalidArgumentError, Option, type Command } from 'commander';
import { readImage } from '../imaging/files/read.js';
import type { Box } from '../imaging/frame.js';
import { DETECTORS } from '../inspection/detectors/table.js';
import { FEATURE_SETS } from '../inspection/detectors/eigenfilter/index.js';
import type { TrainingOptions } from '../inspection/training/options.js';
import { integerBetween, numberBetween } from './options.js';

export interface TrainingFlags extends Pick<
  TrainingOptions,
  'method' | 'falseRejectRate' | 'features' | 'windowTail' | 'density' | 'sigmas' | 'mmPerPx' | 'minDefectPx'
> {
  falseAlarmsPerHour?: number;
  fps?: number;
  window?: number;
  step?: number;
  bits?: number;
  dark?: string;
  flat?: string;
  area?: Box[];
  mask?: string;
  edge: boolean;
  minDefectMm?: number;
}

function parseArea(text: string, earlier: Box[] = []): Box[] {
  const parts = text.split(',');
  if (parts.length !== 4) throw new InvalidArgumentError('Expected x,y,width,height in pixels.');
  const [x, y, width, height] = parts.map(integerBetween(0, 65535));
  return [...earlier, { x, y, width, height }];
}

function parseSigmas(text: string): TrainingOptions['sigmas'] {
  const [high, low, ...more] = text.split(',').map(numberBetween(1, 1e6));
  if (more.length > 0 || !(low <= high))
    throw new InvalidArgumentError('Expected high,low, the second no larger than the first.');
  return { high, low };
}

const THRESHOLDS = ['falseRejectRate', 'falseAlarmsPerHour', 'windowTail', 'sigmas'];

function threshold(flags: string, description: string, parse: (text: string) => unknown): Option {
  const option = new Option(flags, description).argParser(parse);
  return option.conflicts(THRESHOLDS.filter((name) => name !== option.attributeName()));
}

/** The options that `train` and `eval` share. */
export function withTrainingOptions(command: Command): Command {
  return command
    .optionsGroup('Threshold:')
    .addOption(
      threshold(
        '--false-reject-rate <share>',
        'share of good parts that may be rejected (default: 0.01)',
        numberBetween(1e-9, 0.5),
      ),
    )
    .addOption(
      threshold(
        '--false-alarms-per-hour <n>',
        'the same for a continuous web; needs --fps',
        numberBetween(1e-3, 1e6),
      ),
    )
    .option('--fps <n>', "the line's frames a second", numberBetween(0.001, 10_000))
    .addOption(
      threshold(
        '--window-tail <p>',
        "eigenfilter: the paper's chi-square tail for each window",
        numberBetween(1e-300, 0.5),
      ),
    )
    .addOption(
      threshold('--sigmas <high,low>', "anisotropy: the paper's two thresholds, in deviations", parseSigmas),
    )
    .optionsGroup('Area and size:')
    .option('--area <x,y,width,height>', 'inspect only this rectangle; repeat for several', parseArea)
    .addOption(new Option('--mask <image>', 'inspect only where this image is white').conflicts('area'))
    .option('--no-edge', "do not look for the material's edge")
    .option('--mm-per-px <mm>', 'report sizes in millimetres too', numberBetween(1e-6, 1e4))
    .option('--min-defect-px <px>', 'ignore defects whose box is smaller', numberBetween(0, 65535))
    .addOption(
      new Option('--min-defect-mm <mm>', 'the same; needs --mm-per-px')
        .argParser(numberBetween(0, 1e6))
        .conflicts('minDefectPx'),
    )
    .optionsGroup('Method:')
    .addOption(
      new Option('--method <name>', 'how defects are found (default: combined)').choices(
        Object.keys(DETECTORS),
      ),
    )
    .addOption(
      new Option('--features <set>', 'eigenfilter: the local operator').choices(Object.keys(FEATURE_SETS)),
    )
    .option('--window <px>', 'eigenfilter: side of the sliding window (default: 32)', integerBetween(2, 512))
    .option(
      '--step <px>',
      'eigenfilter, anisotropy: distance between windows (default: 4)',
      integerBetween(1, 512),
    )
    .addOption(
      new Option('--density <kind>', 'anisotropy: the model of good material').choices([
        'gaussian',
        'parzen',
      ]),
    )
    .option('--dark <dir>', 'frames taken with the lens covered')
    .option('--flat <dir>', 'frames of a blank, even surface')
    .optionsGroup('Options:');
}

function rateOf({ falseRejectRate, falseAlarmsPerHour, fps }: TrainingFlags): number | undefined {
  if (falseAlarmsPerHour === undefined) return falseRejectRate;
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
  const { method, features, windowTail, density, sigmas, mmPerPx, mask } = flags;
  return {
    method,
    features,
    windowTail,
    density,
    sigmas,
    mmPerPx,
    windowPx: flags.window,
    stepPx: flags.step,
    falseRejectRate: rateOf(flags),
    minDefectPx: minDefectPx(flags),
    findEdge: flags.edge,
    area: mask === undefined ? flags.area : await readImage(mask),
  };
}
