// The sections that need only the simulator's materials.
import { crop } from '#dist/imaging/frame.js';
import { Inspector } from '#dist/inspection/inspector.js';
import { train } from '#dist/inspection/training/train.js';
import { proportion } from '#dist/quality/evaluation/proportion.js';
import { formatInterval, formatPercent } from '#dist/quality/evaluation/summary.js';
import { seededRandom } from '#dist/simulator/random.js';
import { MATERIALS, paintCrack, paintSpot, paintStain } from '#dist/simulator/surfaces.js';
import { frameSet, mapPixels, overlaps, surface } from '../../test/support/frames.js';
import { mesh } from '../../test/support/mesh.js';
import { atLeast, between } from '../targets.js';

const [WIDTH, HEIGHT] = [320, 240];
const GOOD_FRAMES = 5000;
const REEL_FRAMES = 100;
/** Enough to settle the default rate. */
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
const learnt = new Map();
const film = { reel: -1 };

async function learn(make) {
  const frames = Array.from({ length: TRAINING_FRAMES }, (_, seed) => make(seed));
  const { model, report } = await train(frameSet(frames.length, (index) => frames[index]));
  return { inspector: new Inspector(model), printedRate: report.expectedRate };
}

function learnMaterial(material) {
  if (!learnt.has(material))
    learnt.set(
      material,
      learn((seed) => piece(material, seed)),
    );
  return learnt.get(material);
}

/** A recording in which each frame shows three quarters of the last one again, with noise of its own. */
function filmed(index) {
  const [reel, step] = [Math.floor(index / REEL_FRAMES), HEIGHT / 4];
  if (film.reel !== reel)
    Object.assign(film, {
      reel,
      web: surface(reel, { material: 'wood', width: WIDTH, height: HEIGHT + step * REEL_FRAMES }),
    });
  const random = seededRandom(index);
  const view = crop(film.web, { x: 0, y: step * (index % REEL_FRAMES), width: WIDTH, height: HEIGHT });
  return mapPixels(view, (level) => level + 4 * (random() - 0.5));
}

export async function calibration() {
  const table = [['good frames', 'printed rate', 'rejected', '95% interval']];
  const targets = [];
  const format = (rate) => `${(100 * rate).toFixed(2)}%`;
  const makers = {
    ...Object.fromEntries(MATERIALS.map((material) => [material, (seed) => piece(material, seed)])),
    mesh: (seed) => mesh(seed, { width: WIDTH, height: HEIGHT }),
    'overlapping film': filmed,
  };
  for (const [name, make] of Object.entries(makers)) {
    const { inspector, printedRate } = await (MATERIALS.includes(name) ? learnMaterial(name) : learn(make));
    let count = 0;
    for (let i = 0; i < GOOD_FRAMES; i++)
      if (inspector.inspect(make(TRAINING_FRAMES + i)).verdict !== 'pass') count++;
    const rejects = proportion(count, GOOD_FRAMES);
    table.push([name, format(printedRate), `${count}/${GOOD_FRAMES}`, formatInterval(rejects)]);
    targets.push(
      between(`false rejects, generated ${name}`, rejects.rate, [printedRate / 2, 2 * printedRate], format),
    );
  }
  return { table, targets };
}

export async function defects() {
  const table = [['rejected, with a box on the defect', ...MATERIALS]];
  const targets = [];
  for (const [kind, painters] of Object.entries(DEFECTS)) {
    const counts = [];
    for (const material of MATERIALS) {
      const { inspector } = await learnMaterial(material);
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
