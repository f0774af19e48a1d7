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

const withPixels = (frame, level) => ({
  ...frame,
  pixels: new Uint8Array(Uint8ClampedArray.from(frame.pixels, level).buffer),
});

/** Moves the picture by 1 to 7 pixels each way, mirrors what enters the frame, and adds noise. */
function shifted(frame, random) {
  const { width, channels, pixels } = frame;
  const [dx, dy] = [0, 1].map(() => 1 + Math.floor(7 * random()));
  return withPixels(frame, (_, index) => {
    const pixel = Math.floor(index / channels);
    const from = Math.abs(Math.floor(pixel / width) - dy) * width + Math.abs((pixel % width) - dx);
    return pixels[from * channels + (index % channels)] + NOISE_DEVIATION * normal(random);
  });
}

async function changedVerdicts(surfaces, title, sets, change) {
  const counts = [];
  for (const [index, { images }] of (await surfaces.evaluateSets(sets)).entries()) {
    const unmasked = images.map((image) => ({ ...image, maskPath: undefined }));
    const again = await surfaces.judge(await surfaces.model(sets[index]), unmasked, change);
    counts.push([
      again.images.filter(({ verdict }, i) => verdict !== images[i].verdict).length,
      images.length,
    ]);
  }
  const fraction = sum(counts.map(([changed]) => changed)) / sum(counts.map(([, total]) => total));
  return {
    row: [title, ...counts.map((count) => count.join('/'))],
    target: atMost(`verdicts changed, ${title}`, fraction, 0.05, formatPercent),
  };
}

export async function exposure(surfaces) {
  const results = [];
  for (const factor of [0.8, 1.2]) {
    const exposed = (frame) => withPixels(frame, (level) => level * factor);
    results.push(await changedVerdicts(surfaces, `exposure ${factor}`, FABRIC_SETS, exposed));
  }
  return {
    table: [['verdicts changed', ...FABRIC_SETS], ...results.map(({ row }) => row)],
    targets: results.map(({ target }) => target),
  };
}

export async function shift(surfaces) {
  const random = seededRandom(1);
  const { row, target } = await changedVerdicts(surfaces, 'shift and noise', SEVEN_SETS, (frame) =>
    shifted(frame, random),
  );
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
