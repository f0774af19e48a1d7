// The sections on parts and patterns, which are cut from the good images of real surfaces.
import { readImage } from '#dist/imaging/files/read.js';
import { lumaAt } from '#dist/imaging/frame.js';
import { Inspector } from '#dist/inspection/inspector.js';
import { train } from '#dist/inspection/training/train.js';
import { formatPercent } from '#dist/quality/evaluation/summary.js';
import { between, seededRandom } from '#dist/simulator/random.js';
import { frameSet } from '../../test/support/frames.js';
import { disc, draw, drawPart, materialOf, rectangle, SCENES } from '../../test/support/parts.js';
import { atLeast } from '../targets.js';
import { mean } from './surfaces.js';

const GOOD_TESTS = 30;
const TESTS_PER_KIND = 10;
const EMPTY_FRAMES = 10;

/** Each has a scene, the set of its material, and perhaps a scale and a belt. A belt from a set is shown empty. */
const CASES = [
  ...[
    ['marble', 'fabric-a', 1],
    ['commutator', 'fabric-b', 0.7],
  ].flatMap(([stone, cloth, k]) =>
    Object.keys(SCENES).map((scene) => ({
      scene,
      set: ['tile', 'turned'].includes(scene) ? stone : cloth,
      k,
    })),
  ),
  { scene: 'turned', set: 'fabric-a' },
  { scene: 'tile', set: 'marble', beltLevel: 235 },
  { scene: 'drilled', set: 'fabric-b', beltLevel: 235 },
  { scene: 'tile', set: 'marble', beltSet: 'fabric-b', beltLevel: 70 },
  { scene: 'turned', set: 'marble', beltSet: 'road', beltLevel: 90 },
  { scene: 'tile', set: 'marble', beltSet: 'fabric-a', beltLevel: 150 },
  { scene: 'drilled', set: 'fabric-a', beltSet: 'road', beltLevel: 110 },
  { scene: 'small', set: 'fabric-b', beltSet: 'commutator', beltLevel: 120 },
];

function greyOf({ width, height, channels, pixels }) {
  return {
    width,
    height,
    pixels: new Float32Array(width * height).map((_, at) => lumaAt(pixels, channels, at)),
  };
}

/** The set's good images as materials: those for training, and those for tests. */
async function materialsOf(surfaces, set, level) {
  const tests = (await surfaces.tests(set)).filter(({ defective }) => !defective).map(({ path }) => path);
  const read = (paths) =>
    Promise.all(paths.map(async (path) => materialOf(greyOf(await readImage(path)), level)));
  return {
    taught: await read((await surfaces.goodFrames(set)).names),
    unseen: await read(tests.slice(0, GOOD_TESTS)),
  };
}

async function tryCase(surfaces, { scene, set, k, beltSet, beltLevel = 25 }) {
  const random = seededRandom(1);
  const { taught, unseen } = await materialsOf(surfaces, set);
  const belts = beltSet ? (await materialsOf(surfaces, beltSet, beltLevel)).taught : [() => beltLevel];
  const someBelt = () => {
    const [belt, shiftPx] = [belts[Math.floor(random() * belts.length)], between(random, 0, 500)];
    return (x, y) => belt(x + shiftPx, y);
  };
  const pictures = (materials, kind, isTest) =>
    materials.map((material) => SCENES[scene].draw({ material, random, belt: someBelt(), isTest }, kind, k));
  const good = pictures(taught, 'good');
  const empty = Array.from({ length: EMPTY_FRAMES }, () =>
    draw(good[0].width, good[0].height, random, someBelt()),
  );
  const { model } = await train(
    frameSet(good.length, (index) => good[index]),
    {
      empty: beltSet && frameSet(empty.length, (index) => empty[index]),
    },
  );
  const inspector = new Inspector(model);
  const passes = (frames) => frames.map((frame) => Number(inspector.inspect(frame).verdict === 'pass'));
  const bad = SCENES[scene].kinds.flatMap((kind) => pictures(unseen.slice(0, TESTS_PER_KIND), kind, true));
  const result = { passed: mean(passes(pictures(unseen, 'good', true))), stopped: 1 - mean(passes(bad)) };
  inspector.close();
  return {
    ...result,
    edgePx: model.frameLimits.shape?.edgePx,
  };
}

export async function parts(surfaces) {
  const rows = [];
  for (const one of CASES) {
    const { scene, set, k = 1, beltSet, beltLevel } = one;
    const belt = beltLevel ? `, on ${beltSet ?? 'a belt'} at ${beltLevel}` : '';
    rows.push({ title: `${scene} of ${set}, size ${k}${belt}`, ...(await tryCase(surfaces, one)) });
  }
  const worst = (key) => Math.min(...rows.map((row) => row[key]));
  return {
    table: [
      ['scene', 'good passed', 'defective stopped', 'edge tolerance, px'],
      ...rows.map(({ title, passed, stopped, edgePx }) => [
        title,
        formatPercent(passed),
        formatPercent(stopped),
        String(edgePx ?? '-'),
      ]),
    ],
    targets: [
      atLeast('good pictures passed, worst scene', worst('passed'), 0.9, formatPercent),
      atLeast('defective pictures stopped, worst scene', worst('stopped'), 0.95, formatPercent),
    ],
  };
}

/** The middle of a spot on a tile with a hole and a printed bar, by what it lies beside. */
const PLACES = { nothing: [-45, 60], 'the edge': [-111, 60], 'the hole': [-45, -27], 'the bar': [63, 60] };
const SPOT_CONTRASTS = [0.15, 0.2, 0.3, 0.45, 0.7];

/** The same spots, 8 pixels wide, in the open and 5 pixels from an edge, a hole or a bar. A plain tile is the measure. */
export async function beside(surfaces) {
  const rows = [];
  for (const set of ['marble', 'fabric-a', 'commutator']) {
    const random = seededRandom(2);
    const { taught, unseen } = await materialsOf(surfaces, set);
    const stoppedOn = async (isPlain, places) => {
      const picture = (material, [spotU, spotV] = [], contrast = 0) =>
        drawPart({
          ...{
            width: 320,
            height: 320,
            x: between(random, 150, 170),
            y: between(random, 150, 170),
            material,
            random,
          },
          angleDeg: between(random, -10, 10),
          cover: (u, v) =>
            rectangle(u, v, isPlain ? 999 : 240) * (isPlain ? 1 : 1 - disc(u + 45, v + 50, 14)),
          shade: (u, v) =>
            (isPlain ? 1 : 1 - 0.7 * rectangle(u - 50, v, 8, 220)) *
            (1 - (contrast && contrast * disc(u - spotU, v - spotV, 4))),
        });
      const good = taught.map((material) => picture(material));
      const inspector = new Inspector((await train(frameSet(good.length, (index) => good[index]))).model);
      const isStopped = (frame) => Number(inspector.inspect(frame).verdict !== 'pass');
      const shares = places.map((place) =>
        mean(
          unseen.flatMap((material) =>
            SPOT_CONTRASTS.map((contrast) => isStopped(picture(material, place, contrast))),
          ),
        ),
      );
      inspector.close();
      return shares;
    };
    rows.push([
      set,
      ...(await stoppedOn(true, [PLACES.nothing])),
      ...(await stoppedOn(false, Object.values(PLACES))),
    ]);
  }
  const [plain, ...others] = rows[0].slice(1).map((_, column) => mean(rows.map((row) => row[1 + column])));
  return {
    table: [
      ['spots stopped', 'on plain material', ...Object.keys(PLACES).map((place) => `beside ${place}`)],
      ...rows.map(([set, ...shares]) => [set, ...shares.map(formatPercent)]),
    ],
    targets: [
      atLeast(
        'spots stopped beside a feature, over those on plain material',
        Math.min(...others) / plain,
        0.8,
        formatPercent,
      ),
    ],
  };
}
