// The sections that read real surfaces.
import { formatArea, formatPercent } from '#dist/quality/evaluation/summary.js';
import { atLeast, atMost } from '../targets.js';
import { ALL_SETS, SEVEN_SETS, sum } from './surfaces.js';

/** Image AUROC of PatchCore on a pretrained ResNet-18, measured separately on the same splits of the seven sets. */
const PATCHCORE = [0.965, 0.87, 0.88, 0.885, 0.979, 0.902, 0.874];
const OTHER_SETS = ALL_SETS.slice(SEVEN_SETS.length);
/** The least fraction of each set's defective images that the default rate must catch. */
const MIN_CAUGHT = { commutator: 0.8, road: 0.8, magnet: 0.25, 'fabric-web': 27 / 30, paper: 40 / 48 };

const meanOfSeven = (values) => sum(values.slice(0, SEVEN_SETS.length)) / SEVEN_SETS.length;
const heading = (title) => [title, ...SEVEN_SETS, 'seven', ...OTHER_SETS];

function row(title, values, format = formatArea) {
  const cells = values.map((value) => format(value));
  return [
    title,
    ...cells.slice(0, SEVEN_SETS.length),
    format(meanOfSeven(values)),
    ...OTHER_SETS.map((_, index) => cells[SEVEN_SETS.length + index] ?? ''),
  ];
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
  const of = (set) => aurocs[ALL_SETS.indexOf(set)];
  const level = PATCHCORE.filter((reference, index) => aurocs[index] >= reference).length;
  return {
    table: [...table, row('PatchCore (measured separately)', PATCHCORE)],
    targets: [
      atLeast('mean image AUROC, seven sets', meanOfSeven(aurocs), 0.955, formatArea),
      atLeast('sets at or above PatchCore', level, 6, String),
      atLeast('image AUROC, magnet', of('magnet'), 0.8, formatArea),
      atLeast('image AUROC, fabric-web', of('fabric-web'), 0.9, formatArea),
    ],
  };
}

export async function anisotropy(surfaces) {
  const { aurocs, table } = await measureAreas(surfaces, 'anisotropy', { method: 'anisotropy' });
  return { table, targets: [atLeast('mean image AUROC, anisotropy', meanOfSeven(aurocs), 0.83, formatArea)] };
}

export async function eigenfilter(surfaces) {
  const options = { method: 'eigenfilter', methodOptions: { windowPx: 32, stepPx: 4 } };
  return { table: (await measureAreas(surfaces, 'eigenfilter', options)).table, targets: [] };
}

export async function rates(surfaces) {
  const table = [heading('rate asked')];
  const targets = [];
  for (const { falseRejectRate, maxRejected, minCaught } of [
    { falseRejectRate: 0.05, maxRejected: 0.075, minCaught: 0.7 },
    { falseRejectRate: 0.01, maxRejected: 0.023, minCaught: 0.78 },
    { falseRejectRate: 0.002 },
  ]) {
    const evaluations = await surfaces.evaluateSets(
      ALL_SETS,
      falseRejectRate === 0.01 ? {} : { falseRejectRate },
    );
    const rejects = evaluations.map((one) => one.falseRejects);
    const [count, total] = ['count', 'total'].map((key) =>
      sum(rejects.slice(0, SEVEN_SETS.length).map((one) => one[key])),
    );
    const caught = evaluations.map(({ escapes }) => (escapes.total - escapes.count) / escapes.total);
    const asked = `${100 * falseRejectRate}%`;
    table.push(
      [
        `${asked}: good rejected`,
        ...rejects
          .toSpliced(SEVEN_SETS.length, 0, { count, total })
          .map((one) => `${one.count}/${one.total}`),
      ],
      row(`${asked}: defective caught`, caught, formatPercent),
    );
    if (maxRejected === undefined) continue;
    targets.push(
      atMost(`pooled false rejects, ${asked} asked`, count / total, maxRejected, formatPercent),
      atLeast(`mean fraction caught, ${asked} asked`, meanOfSeven(caught), minCaught, formatPercent),
    );
    for (const [set, min] of falseRejectRate === 0.01 ? Object.entries(MIN_CAUGHT) : [])
      targets.push(atLeast(`caught on ${set}`, caught[ALL_SETS.indexOf(set)], min, formatPercent));
  }
  return { table, targets };
}
