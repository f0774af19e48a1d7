// The sections that need only the simulator's materials.
import { Inspector } from '#dist/inspection/inspector.js';
import { train } from '#dist/inspection/training/train.js';
import { proportion } from '#dist/quality/evaluation/proportion.js';
import { formatInterval, formatPercent } from '#dist/quality/evaluation/summary.js';
import { seededRandom } from '#dist/simulator/random.js';
import { MATERIALS, paintCrack, paintSpot, paintStain } from '#dist/simulator/surfaces.js';
import { frameSet, mapPixels, overlaps, surface } from '../../test/support/frames.js';
import { atLeast, between } from '../targets.js';

const [WIDTH, HEIGHT] = [320, 240];
const GOOD_FRAMES = 5000;
const RATE = 0.01;
/** Enough to settle that rate. */
const TRAINING_FRAMES = 600;
const CORNERS = [
  [0, 0],
  [WIDTH - 1, 0],
  [0, HEIGHT - 1],
  [WIDTH - 1, HEIGHT - 1],
];
const EDGES = [
  [0, 100],
  [WIDTH - 1, 140],
  [130, 0],
  [190, HEIGHT - 1],
];

/** For each kind of defect, functions that paint one and give its box. */
const DEFECTS = {
  'one-pixel cracks, every 5 degrees': Array.from(
    { length: 36 },
    (_, seed) => (frame) =>
      paintCrack(frame, { x: WIDTH / 2, y: HEIGHT / 2, angleDeg: 5 * seed, lengthPx: 100, widthPx: 1, seed }),
  ),
  'spots touching the edge': EDGES.map(
    ([x, y]) =>
      (frame) =>
        paintSpot(frame, { x, y, radiusPx: 8 }),
  ),
  'chipped corners': CORNERS.map(
    ([x, y]) =>
      (frame) =>
        paintSpot(frame, { x, y, radiusPx: 24, contrast: -0.9 }),
  ),
};

const piece = (material, seed) => surface(seed, { material, width: WIDTH, height: HEIGHT });
const unseenPiece = (material, index) => piece(material, TRAINING_FRAMES + index);
const inspectors = new Map();

async function inspectorFor(material) {
  if (!inspectors.has(material)) {
    const frames = Array.from({ length: TRAINING_FRAMES }, (_, seed) => piece(material, seed));
    const { model } = await train(
      frameSet(frames.length, (index) => frames[index]),
      { falseRejectRate: RATE },
    );
    inspectors.set(material, new Inspector(model));
  }
  return inspectors.get(material);
}

export async function calibration() {
  const table = [['good frames, 1% asked', 'rejected', '95% interval']];
  const targets = [];
  const format = (rate) => `${(100 * rate).toFixed(2)}%`;
  for (const material of MATERIALS) {
    const inspector = await inspectorFor(material);
    let count = 0;
    for (let i = 0; i < GOOD_FRAMES; i++)
      if (inspector.inspect(unseenPiece(material, i)).verdict !== 'pass') count++;
    const rejects = proportion(count, GOOD_FRAMES);
    table.push([material, `${count}/${GOOD_FRAMES}`, formatInterval(rejects)]);
    targets.push(between(`false rejects, generated ${material}`, rejects.rate, [RATE / 2, 2 * RATE], format));
  }
  return { table, targets };
}

export async function defects() {
  const table = [['rejected, with a box on the defect', ...MATERIALS]];
  const targets = [];
  for (const [kind, painters] of Object.entries(DEFECTS)) {
    const counts = [];
    for (const material of MATERIALS) {
      const inspector = await inspectorFor(material);
      const found = painters.filter((paint, index) => {
        const frame = unseenPiece(material, index);
        const truth = paint(frame);
        const inspection = inspector.inspect(frame);
        return inspection.verdict === 'reject' && inspection.defects.some((box) => overlaps(box, truth));
      });
      counts.push(found.length);
    }
    table.push([kind, ...counts.map((count) => `${count}/${painters.length}`)]);
    targets.push(atLeast(`${kind}, worst material`, Math.min(...counts) / painters.length, 1, formatPercent));
  }
  return { table, targets };
}

const SIZES_PX = [8, 12, 16, 24, 40, 64, 100];
const LIMIT_TRIALS = 50;
const LIMIT_PAINTERS = {
  spot: (frame, mark, px) => paintSpot(frame, { ...mark, radiusPx: px / 2 }),
  stain: (frame, mark, px) => paintStain(frame, { ...mark, radiusPx: px / 2 }),
  crack: (frame, mark, px) => paintCrack(frame, { ...mark, lengthPx: px, widthPx: 2 }),
};
const randomPlace = (random) => ({ x: WIDTH * (0.3 + 0.4 * random()), y: HEIGHT * (0.3 + 0.4 * random()) });

/** The fraction of dark discs and squares whose box is right to within 2 pixels or 10%. */
function measuredRight(inspector, material, random) {
  const outcomes = SIZES_PX.flatMap((px) =>
    [Math.hypot, Math.max].flatMap((distance) =>
      [0, 1].map((index) => {
        const { x, y } = randomPlace(random);
        const frame = mapPixels(unseenPiece(material, px + index), (level, column, row) =>
          distance(Math.abs(column - x), Math.abs(row - y)) < px / 2 ? 0.2 * level : level,
        );
        const box = inspector.inspect(frame).defects.at(0);
        return [box?.width, box?.height].every((side) => Math.abs(side - px) <= Math.max(2, 0.1 * px));
      }),
    ),
  );
  return outcomes.filter(Boolean).length / outcomes.length;
}

function caughtAtLimit(inspector, material, { kind, contrast, size_px }, random) {
  let caught = 0;
  for (let seed = 0; seed < LIMIT_TRIALS; seed++) {
    const frame = unseenPiece(material, seed);
    LIMIT_PAINTERS[kind](
      frame,
      { ...randomPlace(random), contrast, seed, angleDeg: 180 * random() },
      size_px,
    );
    if (inspector.inspect(frame).verdict !== 'pass') caught++;
  }
  return caught / LIMIT_TRIALS;
}

export async function measures() {
  const table = [['generated', 'boxes that are right', 'caught at a detection limit, worst']];
  const targets = [];
  const random = seededRandom(1);
  for (const material of MATERIALS) {
    const { model, report } = await train(
      frameSet(60, (seed) => piece(material, seed)),
      { findLimits: true },
    );
    const inspector = new Inspector(model);
    const right = measuredRight(inspector, material, random);
    const limits = report.detectionLimits.filter(({ size_px }) => size_px !== null);
    const worst = Math.min(...limits.map((limit) => caughtAtLimit(inspector, material, limit, random)));
    table.push([material, formatPercent(right), formatPercent(worst)]);
    targets.push(
      atLeast(`boxes within 2 pixels or 10%, ${material}`, right, 1, formatPercent),
      atLeast(`caught at the worst detection limit, ${material}`, worst, 0.8, formatPercent),
    );
  }
  return { table, targets };
}
