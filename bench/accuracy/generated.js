// The sections that need only the simulator's materials.
import { framesToSettle } from '#dist/inspection/calibration/threshold.js';
import { Inspector } from '#dist/inspection/inspector.js';
import { train } from '#dist/inspection/training/train.js';
import { proportion } from '#dist/quality/evaluation/proportion.js';
import { formatInterval, formatPercent } from '#dist/quality/evaluation/summary.js';
import { MATERIALS, paintCrack, paintSpot } from '#dist/simulator/surfaces.js';
import { frameSet, overlaps, surface } from '../../test/support/frames.js';
import { atLeast, between } from '../targets.js';

const [WIDTH, HEIGHT] = [320, 240];
const GOOD_FRAMES = 5000;
const RATE = 0.01;
const TRAINING_FRAMES = framesToSettle(RATE);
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
