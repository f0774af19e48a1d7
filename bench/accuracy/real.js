// The sections that read real surfaces.
import { formatArea, formatPercent } from '#dist/quality/evaluation/summary.js';
import { atLeast, atMost } from '../targets.js';
import { ALL_SETS, SEVEN_SETS } from './surfaces.js';

/** Image AUROC of PatchCore on a pretrained ResNet-18, measured separately on the same splits of the seven sets. */
const PATCHCORE = [0.965, 0.87, 0.88, 0.885, 0.979, 0.902, 0.874];
const FABRIC_SETS = ALL_SETS.filter((set) => set.startsWith('fabric'));
const ONE_PERCENT = { falseRejectRate: 0.01 };

const sum = (values) => values.reduce((total, value) => total + value, 0);
const meanOfSeven = (values) => sum(values.slice(0, SEVEN_SETS.length)) / SEVEN_SETS.length;
const heading = (title) => [title, ...SEVEN_SETS, 'seven', 'fabric-web'];

function row(title, values, format = formatArea) {
  const cells = values.map((value) => format(value));
  return [
    title,
    ...cells.slice(0, SEVEN_SETS.length),
    format(meanOfSeven(values)),
    cells[SEVEN_SETS.length] ?? '',
  ];
}

async function measureAreas(surfaces, method, options) {
  const evaluations = await surfaces(ALL_SETS, options);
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
  const { aurocs, table } = await measureAreas(surfaces, 'default method', ONE_PERCENT);
  const of = (set) => aurocs[ALL_SETS.indexOf(set)];
  const level = PATCHCORE.filter((reference, index) => aurocs[index] >= reference).length;
  return {
    table: [...table, row('PatchCore (measured separately)', PATCHCORE)],
    targets: [
      atLeast('mean image AUROC, seven sets', meanOfSeven(aurocs), 0.94, formatArea),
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
  const table = [['rate asked', ...SEVEN_SETS, 'seven']];
  const targets = [];
  for (const { falseRejectRate, mostRejected, minCaught } of [
    { falseRejectRate: 0.05, mostRejected: 0.075, minCaught: 0.7 },
    { falseRejectRate: 0.01, mostRejected: 0.025, minCaught: 0.45 },
  ]) {
    const evaluations = await surfaces(SEVEN_SETS, { falseRejectRate });
    const rejects = evaluations.map((one) => one.falseRejects);
    const pooled = {
      count: sum(rejects.map((one) => one.count)),
      total: sum(rejects.map((one) => one.total)),
    };
    const caught = evaluations.map((one) => 1 - one.escapes.rate);
    const asked = `${100 * falseRejectRate}%`;
    table.push(
      [`${asked}: good rejected`, ...[...rejects, pooled].map(({ count, total }) => `${count}/${total}`)],
      [`${asked}: defective caught`, ...[...caught, meanOfSeven(caught)].map(formatPercent)],
    );
    targets.push(
      atMost(
        `pooled false rejects, ${asked} asked`,
        pooled.count / pooled.total,
        mostRejected,
        formatPercent,
      ),
      atLeast(`mean fraction caught, ${asked} asked`, meanOfSeven(caught), minCaught, formatPercent),
    );
  }
  return { table, targets };
}

export async function exposure(surfaces) {
  const table = [['verdicts changed', ...FABRIC_SETS]];
  const targets = [];
  const before = await surfaces(FABRIC_SETS, ONE_PERCENT);
  const totals = before.map(({ images }) => images.length);
  for (const factor of [0.8, 1.2]) {
    const changed = (await surfaces(FABRIC_SETS, ONE_PERCENT, factor)).map(
      ({ images }, set) =>
        images.filter(({ verdict }, i) => verdict !== before[set].images[i].verdict).length,
    );
    table.push([`exposure ${factor}`, ...changed.map((count, set) => `${count}/${totals[set]}`)]);
    targets.push(
      atMost(`fabric verdicts changed, exposure ${factor}`, sum(changed) / sum(totals), 0.05, formatPercent),
    );
  }
  return { table, targets };
}
