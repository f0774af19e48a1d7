// The sections that show the same material again, in another light, place or order.
import { train } from '#dist/inspection/training/train.js';
import { formatPercent } from '#dist/quality/evaluation/summary.js';
import { seededRandom } from '#dist/simulator/random.js';
import { normal } from '../../test/support/frames.js';
import { atMost } from '../targets.js';
import { ALL_SETS, SEVEN_SETS, sum } from './surfaces.js';

const FABRIC_SETS = ALL_SETS.filter((set) => set.startsWith('fabric'));
/** In grey levels. */
const NOISE_DEVIATION = 1.5;
/** A shift is cut from this margin, since padding would be a defect of its own. */
const MARGIN_PX = 8;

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

const unmasked = (images) => images.map((image) => ({ ...image, maskPath: undefined }));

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

export async function orders(surfaces) {
  const sets = ['road', 'paper'];
  const spreads = [];
  for (const set of sets) {
    const { names, read } = await surfaces.goodFrames(set);
    const thresholds = [];
    for (let seed = 0; seed < 5; seed++) {
      const random = seededRandom(seed);
      const keys = names.map(random);
      const order = [...names.keys()].sort((a, b) => keys[a] - keys[b]);
      const { model } = await train({
        names: order.map((at) => names[at]),
        read: (index) => read(order[index]),
      });
      thresholds.push(model.threshold);
    }
    spreads.push(Math.max(...thresholds) / Math.min(...thresholds) - 1);
  }
  return {
    table: [
      ['five orders', ...sets],
      ['spread of the thresholds', ...spreads.map(formatPercent)],
    ],
    targets: [atMost('spread of the thresholds over five orders', Math.max(...spreads), 0.05, formatPercent)],
  };
}
