// Accuracy with default settings, on real and generated surfaces, beside the project's targets.
import { Argument, program } from 'commander';
import { formatTable } from '#dist/quality/evaluation/summary.js';
import { constants } from './accuracy/constants.js';
import { calibration, defects, measures } from './accuracy/generated.js';
import { gross } from './accuracy/gross.js';
import { known, label, unshown } from './accuracy/known.js';
import { beside, parts } from './accuracy/parts.js';
import { anisotropy, combined, eigenfilter, rates } from './accuracy/real.js';
import { enlarged, exposure, seeds, shift } from './accuracy/steadiness.js';
import { ALL_SETS, openSurfaces } from './accuracy/surfaces.js';
import { training } from './accuracy/training.js';
import { reportTargets } from './targets.js';

/** Each section gives `{ table, targets }`. */
const SECTIONS = {
  combined,
  anisotropy,
  eigenfilter,
  rates,
  gross,
  constants,
  known,
  unshown,
  label,
  parts,
  beside,
  exposure,
  shift,
  enlarged,
  seeds,
  calibration,
  defects,
  measures,
  training,
};

program
  .argument('<surfaces>', `a folder with the sets ${ALL_SETS.join(', ')}`)
  .addArgument(new Argument('[sections...]', 'what to run; all by default').choices(Object.keys(SECTIONS)))
  .parse();
const [root, chosen] = program.processedArgs;

const surfaces = openSurfaces(root);
const results = [];
for (const name of chosen.length > 0 ? chosen : Object.keys(SECTIONS)) {
  const startMs = performance.now();
  const { table, targets } = await SECTIONS[name](surfaces);
  console.log(`${formatTable(table)}\n(${name}: ${((performance.now() - startMs) / 1000).toFixed(0)} s)\n`);
  results.push(...targets);
}
reportTargets(results);
