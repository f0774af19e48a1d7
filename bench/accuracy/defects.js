// The sections on real surfaces with defects that are painted on them, or known beforehand.
import { readImage } from '#dist/imaging/files/read.js';
import { Inspector } from '#dist/inspection/inspector.js';
import { tune } from '#dist/inspection/training/tune.js';
import { rank } from '#dist/quality/evaluation/evaluate.js';
import { formatPercent } from '#dist/quality/evaluation/summary.js';
import { seededRandom } from '#dist/simulator/random.js';
import { atLeast } from '../targets.js';
import { KINDS, painted, siteIn } from './paint.js';
import { ALL_SETS, SEVEN_SETS, sum } from './surfaces.js';

const PAINTED_IMAGES = 20;
/** The default, and the console's default in continuous mode. */
const AIMS = [0.01, 0.002];
/** Good tiles are as uneven as these. */
const EXCUSED = ['magnet stain', 'magnet band', 'magnet wiped'];
const KNOWN_DEFECTS = 10;

/** For each kind, how many were painted, and how many of them each aim stops. */
async function paintSet(surfaces, set) {
  const inspectors = [];
  for (const falseRejectRate of AIMS)
    inspectors.push(new Inspector(await surfaces.model(set, { falseRejectRate })));
  const good = (await surfaces.tests(set)).filter(({ defective }) => !defective);
  const counts = new Map(Object.keys(KINDS).map((kind) => [kind, { tried: 0, stopped: AIMS.map(() => 0) }]));
  const random = seededRandom(1);
  for (const { path } of good.filter((_, index) => index % Math.ceil(good.length / PAINTED_IMAGES) === 0)) {
    const frame = await readImage(path);
    const site = await siteIn(frame, random);
    for (const [kind, count] of counts) {
      const mark = KINDS[kind](site);
      if (!mark) continue;
      const spoilt = painted(frame, mark);
      count.tried++;
      inspectors.forEach(
        (inspector, aim) => (count.stopped[aim] += inspector.inspect(spoilt).verdict !== 'pass'),
      );
    }
  }
  for (const inspector of inspectors) inspector.close();
  return counts;
}

export async function glaring(surfaces) {
  const table = [
    ['painted: stopped at 1%, at 0.2%, of', ...ALL_SETS],
    ...Object.keys(KINDS).map((kind) => [kind]),
  ];
  const cells = [];
  for (const set of ALL_SETS) {
    [...(await paintSet(surfaces, set))].forEach(([kind, { tried, stopped }], index) => {
      table[index + 1].push(tried > 0 ? `${stopped.join(',')}/${tried}` : '');
      if (tried > 0 && !EXCUSED.includes(`${set} ${kind}`)) cells.push(Math.min(...stopped) / tried);
    });
  }
  const met = cells.filter((fraction) => fraction >= 0.95).length;
  return { table, targets: [atLeast('kinds and sets with 95% stopped', met, cells.length, String)] };
}

/** The fraction of the defective images that pass at the threshold which rejects `rejects` good ones. */
function missedAt({ images }, rejects) {
  const ranks = (defective) => images.filter((image) => image.defective === defective).map(rank);
  const threshold = ranks(false).sort((a, b) => b - a)[rejects];
  return ranks(true).filter((score) => score <= threshold).length / ranks(true).length;
}

export async function known(surfaces) {
  const rows = [];
  for (const set of SEVEN_SETS) {
    const tests = await surfaces.tests(set);
    const defective = tests.filter((test) => test.defective);
    const given = Array.from(
      { length: KNOWN_DEFECTS },
      (_, i) => defective[Math.floor(((i + 0.5) * defective.length) / KNOWN_DEFECTS)],
    );
    const defects = { names: given.map(({ path }) => path), read: (index) => readImage(given[index].path) };
    const others = tests
      .filter((test) => !given.includes(test))
      .map((test) => ({ ...test, maskPath: undefined }));
    const plain = await surfaces.model(set);
    const before = await surfaces.judge(plain, others);
    const after = await surfaces.judge((await tune(plain, { defects })).model, others);
    const rejects = before.falseRejects.count;
    rows.push({ before, after, equal: [missedAt(before, rejects), missedAt(after, rejects)] });
  }
  const row = (title, of) => {
    const values = rows.map(of);
    return [title, ...[...values, sum(values) / values.length].map(formatPercent)];
  };
  const fall = 1 - sum(rows.map(({ equal }) => equal[1])) / sum(rows.map(({ equal }) => equal[0]));
  return {
    table: [
      ['with ten known defects', ...SEVEN_SETS, 'mean'],
      ...['before', 'after'].flatMap((when, index) => [
        row(`${when}: good rejected`, (one) => one[when].falseRejects.rate),
        row(`${when}: missed`, (one) => one[when].escapes.rate),
        row(`${when}: missed at equal false rejects`, ({ equal }) => equal[index]),
      ]),
    ],
    targets: [atLeast('fall in misses at equal false rejects', fall, 0.2, formatPercent)],
  };
}
