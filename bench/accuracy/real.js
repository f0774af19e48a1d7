// The sections that read real surfaces.
import { formatArea, formatPercent } from '#dist/quality/evaluation/summary.js';
import { atLeast, atMost } from '../targets.js';
import { ALL_SETS, caughtOf, ELEVEN_SETS, mean, pooledRejects, SEVEN_SETS } from './surfaces.js';

/** Image AUROC of PatchCore on a pretrained ResNet-18, measured separately on the same splits of the seven sets. */
const PATCHCORE = [0.965, 0.87, 0.88, 0.885, 0.979, 0.902, 0.874];
/** The least fraction of each set's defective images that the default rate must catch. */
const MIN_CAUGHT = { mesh: 0.95, 'solar-poly': 0.45, nanofibre: 0.3, 'fabric-web': 28 / 30, paper: 1 };

const seven = (values) => values.slice(0, SEVEN_SETS.length);
const eleven = (values) => values.slice(0, ELEVEN_SETS.length);
const heading = (title) => [title, ...ALL_SETS, 'seven', 'eleven'];

function row(title, values, format = formatArea) {
  const means = [seven, eleven].map((some) => mean(some(values).filter((value) => value !== undefined)));
  return [title, ...[...values, ...means].map((value) => (value === undefined ? '' : format(value)))];
}

async function measureAreas(surfaces, method, options) {
  const evaluations = await surfaces.evaluateSets(ALL_SETS, options);
  const aurocs = evaluations.map((one) => one.imageAuroc);
  const table = [
    heading(method),
    row(
      'pixel AUROC',
      evaluations.map((one) => one.pixels?.auroc),
    ),
    row(
      'AUPRO',
      evaluations.map((one) => one.pixels?.aupro),
    ),
    row('image AUROC', aurocs),
  ];
  return { aurocs, table };
}

export async function combined(surfaces) {
  const { aurocs, table } = await measureAreas(surfaces, 'default method');
  const level = PATCHCORE.filter((reference, index) => aurocs[index] >= reference).length;
  return {
    table,
    targets: [
      atLeast('mean image AUROC, eleven sets', mean(eleven(aurocs)), 0.94, formatArea),
      atLeast('mean image AUROC, seven sets', mean(seven(aurocs)), 0.955, formatArea),
      atLeast('of the seven, sets at or above PatchCore', level, 6, String),
    ],
  };
}

export async function anisotropy(surfaces) {
  const { aurocs, table } = await measureAreas(surfaces, 'anisotropy', { method: 'anisotropy' });
  return { table, targets: [atLeast('mean image AUROC, anisotropy', mean(seven(aurocs)), 0.83, formatArea)] };
}

export async function eigenfilter(surfaces) {
  const options = { method: 'eigenfilter', methodOptions: { windowPx: 32, stepPx: 4 } };
  return { table: (await measureAreas(surfaces, 'eigenfilter', options)).table, targets: [] };
}

export async function rates(surfaces) {
  const table = [heading('target rate')];
  for (const falseRejectRate of [0.05, 0.01, 0.002]) {
    const evaluations = await surfaces.evaluateSets(
      ALL_SETS,
      falseRejectRate === 0.01 ? {} : { falseRejectRate },
    );
    const asked = `${100 * falseRejectRate}%`;
    table.push(
      [
        `${asked}: good rejected`,
        ...evaluations.map(({ falseRejects }) => `${falseRejects.count}/${falseRejects.total}`),
        ...[seven, eleven].map((some) => formatPercent(pooledRejects(some(evaluations)))),
      ],
      row(`${asked}: defective caught`, evaluations.map(caughtOf), formatPercent),
    );
  }
  const evaluations = await surfaces.evaluateSets(ALL_SETS);
  const caught = evaluations.map(caughtOf);
  const targets = [
    atMost('pooled false rejects, eleven sets', pooledRejects(eleven(evaluations)), 0.03, formatPercent),
    atLeast('mean fraction caught, eleven sets', mean(eleven(caught)), 0.76, formatPercent),
    atLeast('mean fraction caught, seven sets', mean(seven(caught)), 0.78, formatPercent),
    ...Object.entries(MIN_CAUGHT).map(([set, min]) =>
      atLeast(`caught on ${set}`, caught[ALL_SETS.indexOf(set)], min, formatPercent),
    ),
  ];
  return { table, targets };
}
