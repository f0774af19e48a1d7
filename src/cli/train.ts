import { access, constants } from 'node:fs/promises';
import { dirname } from 'node:path';
import { Command } from 'commander';
import { loadConfig } from '../config/load.js';
import type { Config } from '../config/schema.js';
import type { CameraSetup } from '../contract/camera.js';
import { encodePng } from '../imaging/files/png.js';
import { MIN_TRAINING_FRAMES } from '../inspection/training/fit.js';
import { explainTraining, judgeTraining, type TrainingReport } from '../inspection/training/summary.js';
import { writeDurably } from '../platform/durable-write.js';
import { failAs } from '../platform/errors.js';
import { writeRecipe } from '../recipes/recipe.js';
import { recordFrames } from '../sources/record.js';
import { examples } from './help.js';
import { learnFolders, placeFields } from './learn.js';
import { bitsOption, integerBetween } from './options.js';
import { progress } from './progress.js';
import { paceOf, trainingOptions, withTrainingOptions, type TrainingFlags } from './training-options.js';

const DEFAULT_FRAMES = 200;

interface Flags extends TrainingFlags {
  output: string;
  config?: string;
  frames?: number;
  json?: boolean;
}

/** The folders to learn from. With a configuration, the one folder is first recorded from its camera. */
async function goodFolders(
  dirs: string[],
  { frames, output }: Flags,
  config: Config | undefined,
): Promise<{ folders: string[]; camera?: CameraSetup; viewMm?: number }> {
  if (config === undefined) {
    if (dirs.length === 0 || frames !== undefined)
      throw new Error('Name a folder of good images, or give --config to record from the camera.');
    return { folders: dirs };
  }
  if (dirs.length > 1) throw new Error('Name one folder to record into.');
  const folder = dirs.at(0) ?? `${output}.frames`;
  console.error(`Recording good material into ${folder}`);
  const total = frames ?? DEFAULT_FRAMES;
  const recorded = await recordFrames(config, folder, total, (done) =>
    progress.show('Recording', done, total),
  );
  return { folders: [folder], ...recorded };
}

/** Better said before the training than after it. */
async function checkWritable(output: string): Promise<void> {
  await access(dirname(output), constants.W_OK).catch((cause: unknown) => {
    throw new Error(`Cannot write the recipe ${output}: its folder is missing or read-only.`, { cause });
  });
}

function reportFields(report: TrainingReport) {
  const { knownDefects: known, area } = report;
  const { shape } = area;
  return {
    images: report.frames,
    suspects: report.suspects.map(({ name, reason }) => ({ file: name, reason })),
    copies: report.copies,
    independent_images: report.independentFrames,
    false_reject_rate: report.falseRejectRate,
    expected_rate: report.expectedRate,
    rejected_share: report.rejectedFraction,
    supported_rate: report.supportedRate,
    more_images: report.moreFrames,
    settled_rate: report.settledRate,
    defects: known && {
      images: known.given,
      caught: known.caught,
      classes: known.classes.map(({ name, given, caught }) => ({ class: name, images: given, caught })),
      passed: known.passed,
      proposed_places: placeFields(known.proposed),
      outside_area: known.uninspected,
    },
    missed_glaring: report.missedGross,
    detection_limits: report.detectionLimits,
    dead_pixels: report.deadPixels,
    found_edge: area.hasEdge || shape !== null,
    left_out_share: Number(area.leftOut.toFixed(3)),
    follows_light: area.followsLight,
    shape: shape && {
      width_px: shape.sizePx?.[0] ?? null,
      height_px: shape.sizePx?.[1] ?? null,
      holes: shape.holes,
      edge_tolerance_px: shape.edgeTolerancePx,
      size_tolerance_px: shape.sizeTolerancePx,
      smallest_chip_px: shape.smallestChipPx,
    },
    camera_faults: report.cameraFaults,
  };
}

export const trainCommand = withTrainingOptions(new Command('train'))
  .description('learn a surface from images of good material, or from the camera')
  .argument('[dirs...]', 'a folder of good images, or one for each kind of texture')
  .requiredOption('-o, --output <file>', 'the recipe to write')
  .option(
    '-c, --config <file>',
    "first record from this station's camera, into the folder or <output>.frames",
  )
  .option(
    '--frames <count>',
    `how many to record (default: ${DEFAULT_FRAMES})`,
    integerBetween(MIN_TRAINING_FRAMES, 100_000),
  )
  .addOption(bitsOption('as the good images show'))
  .option('--json', 'print the result as JSON')
  .addHelpText(
    'after',
    examples({
      'From a folder of good images': 'train good/ -o oak.recipe',
      "From the station's camera": 'train --config station.yaml --frames 300 -o recipes/oak.recipe',
      'Parts on a textured belt, with sizes in millimetres':
        'train good/ --empty belt/ --mm-per-px 0.5 -o tile.recipe',
      'With a few defective images too': 'train good/ --defects bad/ -o oak.recipe',
      'For a web, with five false alarms in 1,000 m':
        'train good/ -o web.recipe --false-alarms-per-1000-m 5 --view-mm 120',
    }),
  )
  .action(async (dirs: string[], given: Flags) => {
    const config = given.config === undefined ? undefined : await loadConfig(given.config);
    const scaled = { mmPerPx: config?.web?.mm_per_px, ...given };
    // Mistakes are reported before the recording, which alone tells a web's length of view.
    await trainingOptions({ viewMm: config?.web?.mm_per_px, ...scaled });
    await checkWritable(given.output);
    const { folders, camera, viewMm } = await goodFolders(dirs, given, config);
    const flags = { viewMm, ...scaled };
    const options = { ...(await trainingOptions(flags)), findLimits: true };
    const { model, report, problems } = await learnFolders(folders, flags, options);
    const { hash } = await writeRecipe(flags.output, { ...model, camera });
    const picture = `${flags.output}.png`;
    await writeDurably(picture, await encodePng(report.area.picture)).catch(
      failAs(`Cannot write ${picture}`),
    );
    const { method, threshold, fileBits: bits = null } = model;
    const { isFit, answer, warnings } = judgeTraining(report, model);
    const json = {
      file: flags.output,
      hash,
      picture,
      fit_to_use: isFit,
      answer: answer.join(' '),
      method,
      threshold,
      bits,
      ...reportFields(report),
      problems,
    };
    const headline = `Wrote ${flags.output} (${hash}): ${method}, threshold ${threshold.toPrecision(4)}.`;
    const lines = [
      ...answer,
      ...warnings,
      headline,
      `${picture} shows in blue what it does not inspect.`,
      ...explainTraining(report, paceOf(flags)),
    ];
    console.log(flags.json ? JSON.stringify(json) : lines.join('\n'));
  });
