// The sections that show the same material again, in another light, place, size or order.
import sharp from 'sharp';
import { readImage } from '#dist/imaging/files/read.js';
import { Inspector } from '#dist/inspection/inspector.js';
import { train } from '#dist/inspection/training/train.js';
import { formatPercent } from '#dist/quality/evaluation/summary.js';
import { normal, seededRandom } from '#dist/simulator/random.js';
import { atLeast, atMost } from '../targets.js';
import {
  ALL_SETS,
  caughtOf,
  ELEVEN_SETS,
  mean,
  pooledRejects,
  SEVEN_SETS,
  sum,
  unmasked,
} from './surfaces.js';

const FABRIC_SETS = ALL_SETS.filter((set) => set.startsWith('fabric'));
/** In grey levels. */
const NOISE_DEVIATION = 1.5;
/** A shift is cut from this margin, since padding would be a defect of its own. */
const MARGIN_PX = 8;
const SEEDS = 5;
const ENLARGED_SETS = ['fabric-a', 'road', 'marble', 'wood', 'nanofibre', 'solar-poly'];

/** A new shot of the same part: all but a margin of the frame, `dx` and `dy` from its corner, with fresh noise. */
function shot({ width, height, channels, pixels }, dx, dy, random) {
  const size = { width: width - MARGIN_PX, height: height - MARGIN_PX, channels };
  const rowLength = size.width * channels;
  const levels = Uint8ClampedArray.from({ length: rowLength * size.height }, (_, index) => {
    const from = ((Math.floor(index / rowLength) + dy) * width + dx) * channels + (index % rowLength);
    return pixels[from] + NOISE_DEVIATION * normal(random);
  });
  return { ...size, pixels: new Uint8Array(levels.buffer) };
}

function tally(title, pairs) {
  const counts = pairs.map(([first, second]) => [
    first.images.filter(({ verdict }, index) => verdict !== second.images[index].verdict).length,
    first.images.length,
  ]);
  const fraction = sum(counts.map(([changed]) => changed)) / sum(counts.map(([, total]) => total));
  return {
    row: [title, ...counts.map((count) => count.join('/'))],
    target: atMost(`verdicts changed, ${title}`, fraction, 0.05, formatPercent),
  };
}

export async function exposure(surfaces) {
  const results = [];
  for (const factor of [0.8, 1.2]) {
    const exposed = (frame) => ({
      ...frame,
      pixels: frame.pixels.map((level) => Math.min(Math.round(level * factor), 255)),
    });
    const pairs = [];
    for (const [index, first] of (await surfaces.evaluateSets(FABRIC_SETS)).entries())
      pairs.push([
        first,
        await surfaces.judge(await surfaces.model(FABRIC_SETS[index]), unmasked(first.images), exposed),
      ]);
    results.push(tally(`exposure ${factor}`, pairs));
  }
  return {
    table: [['verdicts changed', ...FABRIC_SETS], ...results.map(({ row }) => row)],
    targets: results.map(({ target }) => target),
  };
}

export async function shift(surfaces) {
  const random = seededRandom(1);
  const offsetPx = () => 1 + Math.floor(7 * random());
  const pairs = [];
  for (const set of SEVEN_SETS) {
    const { names, read } = await surfaces.goodFrames(set);
    const frames = [];
    for (const index of names.keys()) frames.push(shot(await read(index), 0, 0, random));
    const { model } = await train({ names, read: async (index) => frames[index] });
    const images = unmasked(await surfaces.tests(set));
    pairs.push([
      await surfaces.judge(model, images, (frame) => shot(frame, 0, 0, random)),
      await surfaces.judge(model, images, (frame) => shot(frame, offsetPx(), offsetPx(), random)),
    ]);
  }
  const { row, target } = tally('shift and noise', pairs);
  return { table: [['verdicts changed', ...SEVEN_SETS], row], targets: [target] };
}

/** The same pictures with twice the pixels each way. */
export async function enlarged(surfaces) {
  const doubled = async ({ width, height, channels, pixels }) => {
    const image = sharp(pixels, { raw: { width, height, channels } }).resize(2 * width, 2 * height, {
      kernel: 'cubic',
    });
    const data = await image
      .toColourspace(channels === 1 ? 'b-w' : 'srgb')
      .raw()
      .toBuffer();
    return { width: 2 * width, height: 2 * height, channels, pixels: new Uint8Array(data) };
  };
  const before = await surfaces.evaluateSets(ENLARGED_SETS);
  const after = [];
  for (const set of ENLARGED_SETS) {
    const { names, read } = await surfaces.goodFrames(set);
    const { model } = await train({ names, read: async (index) => doubled(await read(index)) });
    const inspector = new Inspector(model);
    const results = [];
    for (const { path, defective } of await surfaces.tests(set))
      results.push({
        defective,
        stopped: inspector.inspect(await doubled(await readImage(path))).verdict !== 'pass',
      });
    inspector.close();
    const stopped = (defective) =>
      mean(results.filter((one) => one.defective === defective).map((one) => +one.stopped));
    after.push({ caught: stopped(true), rejected: stopped(false) });
  }
  const row = (title, values) => [title, ...[...values, mean(values)].map(formatPercent)];
  const caught = [before.map(caughtOf), after.map((one) => one.caught)];
  return {
    table: [
      ['twice the pixels each way', ...ENLARGED_SETS, 'mean'],
      row('caught, as they are', caught[0]),
      row('caught, enlarged', caught[1]),
      row(
        'good rejected, as they are',
        before.map((one) => one.falseRejects.rate),
      ),
      row(
        'good rejected, enlarged',
        after.map((one) => one.rejected),
      ),
    ],
    targets: [atLeast('caught on enlarged pictures', mean(caught[1]), mean(caught[0]), formatPercent)],
  };
}

/** The first is the default training. Each of the others has another seed, and its frames in another order. */
export async function seeds(surfaces) {
  const runs = [await surfaces.evaluateSets(ELEVEN_SETS)];
  for (let seed = 1; seed < SEEDS; seed++) {
    const evaluations = [];
    for (const set of ELEVEN_SETS) {
      const { names, read } = await surfaces.goodFrames(set);
      const keys = names.map(seededRandom(seed));
      const order = [...names.keys()].sort((a, b) => keys[a] - keys[b]);
      const shuffled = { names: order.map((at) => names[at]), read: (index) => read(order[index]) };
      const { model } = await train(shuffled, { methodOptions: { seed } });
      evaluations.push(await surfaces.judge(model, unmasked(await surfaces.tests(set))));
    }
    runs.push(evaluations);
  }
  const means = runs.map((run) => mean(run.map(caughtOf)));
  return {
    table: [
      ['seed: caught', ...ELEVEN_SETS, 'mean', 'good rejected'],
      ...runs.map((run, seed) => [
        String(seed),
        ...[...run.map(caughtOf), means[seed], pooledRejects(run)].map(formatPercent),
      ]),
    ],
    targets: [
      atMost(
        'range of the mean caught over five seeds',
        Math.max(...means) - Math.min(...means),
        0.03,
        formatPercent,
      ),
    ],
  };
}
