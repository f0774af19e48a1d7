import { Option, type Command } from 'commander';
import { MIN_DELTA_E, MIN_TOLERANCE_PX, type Tolerances } from '../inspection/frame-checks/learn-limits.js';
import { numberBetween } from './options.js';

export interface ToleranceFlags {
  edgeTolerancePx?: number;
  edgeToleranceMm?: number;
  sizeTolerancePx?: number;
  sizeToleranceMm?: number;
  maxDeltaE?: number;
}

export function withToleranceOptions(command: Command): Command {
  const meanings = {
    edge: 'the deepest chip or burr that passes',
    size: "how far a part's width and height may be off",
  };
  for (const [name, meaning] of Object.entries(meanings)) {
    command
      .option(
        `--${name}-tolerance-px <px>`,
        `${meaning} (default: from the good parts)`,
        numberBetween(MIN_TOLERANCE_PX, 65535),
      )
      .addOption(
        new Option(`--${name}-tolerance-mm <mm>`, 'the same, for a recipe with a scale')
          .argParser(numberBetween(1e-6, 1e6))
          .conflicts(`${name}TolerancePx`),
      );
  }
  return command.option(
    '--max-delta-e <difference>',
    'how far the colour may differ from the taught one, by CIEDE2000',
    numberBetween(MIN_DELTA_E, 100),
  );
}

export function tolerancesOf(flags: ToleranceFlags, mmPerPx: number | undefined): Tolerances {
  function toPx(name: string, mm: number | undefined): number | undefined {
    if (mm === undefined) return undefined;
    if (mmPerPx === undefined)
      throw new Error(`--${name}-tolerance-mm needs a recipe that is taught with --mm-per-px.`);
    if (mm / mmPerPx < MIN_TOLERANCE_PX)
      throw new Error(
        `--${name}-tolerance-mm must be at least half a pixel, which is ${MIN_TOLERANCE_PX * mmPerPx} mm.`,
      );
    return mm / mmPerPx;
  }
  return {
    edgePx: flags.edgeTolerancePx ?? toPx('edge', flags.edgeToleranceMm),
    sizePx: flags.sizeTolerancePx ?? toPx('size', flags.sizeToleranceMm),
    deltaE: flags.maxDeltaE,
  };
}
