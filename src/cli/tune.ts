import { Command, Option } from 'commander';
import { openDefectFolder } from '../imaging/files/defect-folder.js';
import { openTrainingFolders } from '../imaging/files/training-folders.js';
import { GROSS_WARNING } from '../inspection/calibration/threshold.js';
import { canLearnDefects } from '../inspection/training/known-defects.js';
import { explainPlaces, percent } from '../inspection/training/summary.js';
import { tune, type Choice } from '../inspection/training/tune.js';
import { formatTable } from '../quality/evaluation/summary.js';
import { readRecipe, writeRecipe } from '../recipes/recipe.js';
import { examples } from './help.js';
import { placeFields, showStages } from './learn.js';
import { bitsOption, numberBetween, rateOption } from './options.js';
import { progress } from './progress.js';
import { tolerancesOf, withToleranceOptions, type ToleranceFlags } from './tolerances.js';

const RATES_PREDATE =
  'The scores from training predate these defects, so false rejects may differ from the expected ones. Training again with --defects measures them.';

const RATES_IGNORE_TOLERANCE =
  'The expected false rejects do not count those of the new tolerance. Give --good to see them.';
const CAPPED = '* This target is out of reach, because a higher threshold might pass gross defects.';

const explainLot = (names: string[]) =>
  `The recipe now also accepts the shade, colour and roughness of ${names.length} good images that it took for the wrong material, such as ${names.slice(0, 3).join(', ')}.`;

interface Flags extends ToleranceFlags {
  recipe: string;
  output: string;
  falseRejectRate?: number;
  threshold?: number;
  good?: string;
  defects?: string;
  bits?: number;
  json?: boolean;
}

const choiceFields = ({
  label,
  threshold,
  expectedRate,
  goodRejected,
  defectsCaught,
  passesGross,
}: Choice) => ({
  choice: label,
  threshold,
  expected_rate: expectedRate,
  good_rejected: goodRejected,
  defects_caught: defectsCaught,
  above_ceiling: passesGross,
});

function choiceTable(choices: Choice[], goodImages: number, defectImages: number): string {
  const ofImages = (count: number, total: number) => (total > 0 ? `${count}/${total}` : '-');
  const table = formatTable([
    ['', 'threshold', 'expected false rejects', 'good rejected', 'defects caught'],
    ...choices.map(({ label, threshold, expectedRate, goodRejected, defectsCaught, isCapped }) => [
      isCapped ? `${label} *` : label,
      threshold.toPrecision(4),
      expectedRate === null ? '-' : percent(expectedRate),
      ofImages(goodRejected, goodImages),
      ofImages(defectsCaught, defectImages),
    ]),
  ]);
  return choices.some(({ isCapped }) => isCapped) ? `${table}\n${CAPPED}` : table;
}

export const tuneCommand = withToleranceOptions(new Command('tune'))
  .description(
    'make a new version of a recipe with another threshold, or from known good and defective images',
  )
  .requiredOption('--recipe <file>', 'the recipe to start from')
  .requiredOption('-o, --output <file>', 'the recipe to write')
  .addOption(rateOption('fraction of good parts to reject'))
  .addOption(
    new Option('--threshold <score>', 'the threshold itself')
      .argParser(numberBetween(0.001, 1e9))
      .conflicts('falseRejectRate'),
  )
  .option('--good <dir>', 'images that should pass')
  .option('--defects <dir>', 'images that should be stopped, with their masks or COCO file if they have any')
  .addOption(bitsOption())
  .option('--json', 'print the result as JSON')
  .addHelpText(
    'after',
    examples({
      'Fewer false rejects': 'tune --recipe oak.recipe -o oak2.recipe --false-reject-rate 0.002',
      'From parts that you have sorted': 'tune --recipe oak.recipe -o oak2.recipe --good ok/ --defects bad/',
    }),
  )
  .action(async (flags: Flags) => {
    const { falseRejectRate, threshold, output } = flags;
    const original = (await readRecipe(flags.recipe)).model;
    const tolerances = tolerancesOf(flags, original.mmPerPx);
    const setsTolerance = Object.values(tolerances).some((value) => value !== undefined);
    if ((falseRejectRate ?? threshold ?? flags.good ?? flags.defects) === undefined && !setsTolerance)
      throw new Error(
        'Give --false-reject-rate, --threshold, a tolerance, or images with --good and --defects.',
      );
    const problems: string[] = [];
    const onProblem = (message: string) => {
      problems.push(message);
      progress.warn(message);
    };
    const bits = flags.bits ?? original;
    const good =
      flags.good === undefined ? undefined : await openTrainingFolders([flags.good], { bits, onProblem });
    const defects =
      flags.defects === undefined ? undefined : await openDefectFolder(flags.defects, { bits, onProblem });
    if (defects && !canLearnDefects(original))
      progress.warn(
        'This recipe cannot learn from defects, so they only help to choose its threshold. One that is taught anew, by the default method, can.',
      );
    const options = { falseRejectRate, threshold, good, defects, tolerances };
    const { model, chosen, others, proposed, uninspected, newLot } = await tune(
      original,
      options,
      showStages(),
    );
    progress.end();
    const { hash } = await writeRecipe(output, model);

    const images = { good_images: good?.names.length ?? 0, defect_images: defects?.names.length ?? 0 };
    if (chosen.passesGross) progress.warn(GROSS_WARNING);
    const json = {
      file: output,
      hash,
      ...choiceFields(chosen),
      choice: undefined,
      ...images,
      choices: others.map(choiceFields),
      proposed_places: placeFields(proposed),
      outside_area: uninspected,
      new_lot: newLot,
      problems,
    };
    const table = choiceTable([chosen, ...others], images.good_images, images.defect_images);
    const caution = [
      ...(newLot.length > 0 ? [explainLot(newLot)] : []),
      ...(defects && canLearnDefects(original) ? [RATES_PREDATE] : []),
      ...(setsTolerance && !good ? [RATES_IGNORE_TOLERANCE] : []),
    ];
    const headline = `Wrote ${output} (${hash}): threshold ${chosen.threshold.toPrecision(4)}.`;
    console.log(
      flags.json
        ? JSON.stringify(json)
        : [headline, ...explainPlaces(proposed, uninspected), ...caution, '', table].join('\n'),
    );
  });
