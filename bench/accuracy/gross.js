// The section that paints gross defects on real surfaces.
import { readImage } from '#dist/imaging/files/read.js';
import { Inspector } from '#dist/inspection/inspector.js';
import { seededRandom } from '#dist/simulator/random.js';
import { atLeast } from '../targets.js';
import { KINDS, painted, siteIn } from './paint.js';
import { SEVEN_SETS } from './surfaces.js';

const SETS = [...SEVEN_SETS, 'fabric-web', 'paper'];
const PAINTED_IMAGES = 20;
/** The default target, and one that only the ceiling holds. */
const RATES = [0.01, 1e-6];
/** Good tiles are as uneven as these. */
const EXCUSED = ['magnet stain', 'magnet band', 'magnet wiped'];

/** For each kind, how many were painted, and how many of them each target stops. */
async function paintSet(surfaces, set) {
  const inspectors = [];
  for (const falseRejectRate of RATES)
    inspectors.push(new Inspector(await surfaces.model(set, { falseRejectRate })));
  const good = (await surfaces.tests(set)).filter(({ defective }) => !defective);
  const counts = new Map(Object.keys(KINDS).map((kind) => [kind, { tried: 0, stopped: RATES.map(() => 0) }]));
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
        (inspector, rate) => (count.stopped[rate] += inspector.inspect(spoilt).verdict !== 'pass'),
      );
    }
  }
  for (const inspector of inspectors) inspector.close();
  return counts;
}

export async function gross(surfaces) {
  const table = [
    ['painted: stopped at 1%, at the ceiling, of', ...SETS],
    ...Object.keys(KINDS).map((kind) => [kind]),
  ];
  const cells = [];
  for (const set of SETS) {
    [...(await paintSet(surfaces, set))].forEach(([kind, { tried, stopped }], index) => {
      table[index + 1].push(tried > 0 ? `${stopped.join(',')}/${tried}` : '');
      if (tried > 0 && !EXCUSED.includes(`${set} ${kind}`)) cells.push(Math.min(...stopped) / tried);
    });
  }
  const met = cells.filter((fraction) => fraction >= 0.95).length;
  return { table, targets: [atLeast('kinds and sets with 95% stopped', met, cells.length, String)] };
}
