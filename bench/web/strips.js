// Films cut from the real strips of fabric-web. A strip lies across the loom, so it is filmed along its long side.
import { join } from 'node:path';
import { openImageFolder } from '#dist/imaging/files/folder.js';
import { readImage } from '#dist/imaging/files/read.js';
import { findRegions } from '#dist/imaging/connected.js';
import { measureShape } from '#dist/inspection/regions/shape.js';
import { train } from '#dist/inspection/training/train.js';
import { listTestImages, trainingFolder } from '#dist/quality/evaluation/dataset.js';
import { filmWeb } from '#dist/simulator/web.js';
import { DEFAULT_ALARMS_PER_1000_M, TEACHING_STEP_FRACTION, viewsPer1000M } from '#dist/web/aim.js';
import { frameSet, greyFrame } from '../../test/support/frames.js';
import { followWeb, MM_PER_PX, steady } from '../../test/support/web.js';
import { atLeast, atMost } from '../targets.js';
import { measureTravel } from './position.js';

const VIEW = { width: 254, height: 512 };
const OVERLAPS = [0.25, 0.75, 0.9];
const SELVAGE_PX = 128;
const NEAR_PX = 24;

const transposed = ({ width, height, channels, pixels }) =>
  greyFrame(height, width, (x, y) => pixels[(x * width + y) * channels]);
const shoot = (strip, positionPx, seed) =>
  filmWeb(strip, { ...VIEW, positionPx, leftPx: 0, seed, vignetting: 0.2 });

/** A strip begins with a blank margin and the selvage, which a camera that follows the cloth would not pass along. */
function clothStartPx({ width, pixels }) {
  let y = 0;
  while (pixels.subarray(y * width, (y + 1) * width).filter((level) => level > 240).length > 0.02 * width)
    y++;
  return y;
}

const positionsOn = (strip, stepPx) => {
  const [startPx, endPx] = [clothStartPx(strip) + SELVAGE_PX, strip.height - VIEW.height - 1];
  return [...steady(endPx - 1, stepPx, startPx), endPx];
};

async function learn(folder) {
  const good = await openImageFolder(trainingFolder(folder));
  const frames = [];
  for (const index of good.names.keys()) {
    const strip = transposed(await good.read(index));
    for (const px of positionsOn(strip, TEACHING_STEP_FRACTION * VIEW.height))
      frames.push(shoot(strip, px, frames.length));
  }
  const falseRejectRate = DEFAULT_ALARMS_PER_1000_M / viewsPer1000M(VIEW.height * MM_PER_PX);
  return (
    await train(
      frameSet(frames.length, (index) => frames[index]),
      { falseRejectRate },
    )
  ).model;
}

/** The boxes of a mask's defects. Marks that lie near each other are one. */
function defectsOf({ width, height, pixels }) {
  const grid = { columns: width, rows: height, features: 1, cellPx: 1, values: Float32Array.from(pixels) };
  return findRegions(grid, 0, 0, NEAR_PX).map(({ runs }) => measureShape(runs, 1));
}

function touches(truth, startPx, { position_m, across_mm, length_mm, width_mm }) {
  const [top, left] = [startPx + (1000 * position_m) / MM_PER_PX, across_mm / MM_PER_PX];
  const [bottom, right] = [top + length_mm / MM_PER_PX, left + width_mm / MM_PER_PX];
  return Math.max(top - truth.bottom, truth.top - bottom, left - truth.right, truth.left - right) < NEAR_PX;
}

export async function strips(root) {
  const folder = join(root, 'fabric-web');
  const model = await learn(folder);
  const rows = OVERLAPS.map((overlap) => ({
    overlap,
    hit: 0,
    found: 0,
    single: 0,
    onGood: 0,
    elsewhere: 0,
    unknown: 0,
    error: 0,
  }));
  for (const image of await listTestImages(folder)) {
    const strip = transposed(await readImage(image.path));
    const truths = image.maskPath ? defectsOf(transposed(await readImage(image.maskPath))) : [];
    for (const row of rows) {
      const positions = positionsOn(strip, (1 - row.overlap) * VIEW.height);
      const frames = positions.map((px, seed) => shoot(strip, px, seed));
      const follower = followWeb(model);
      for (const frame of frames) follower.show(frame);
      const { defects } = follower.end();
      const hits = defects.filter((event) => truths.some((truth) => touches(truth, positions[0], event)));
      const counts = truths.map(
        (truth) => hits.filter((event) => touches(truth, positions[0], event)).length,
      );
      const travel = measureTravel(
        positions.map((px) => px - positions[0]),
        (_, index) => frames[index],
      );
      row.hit += Number(hits.length > 0);
      row.found += counts.filter(Boolean).length;
      row.single += counts.filter((count) => count === 1).length;
      row[image.defective ? 'elsewhere' : 'onGood'] += defects.length - hits.length;
      row.unknown += travel.unknown;
      row.error = Math.max(row.error, 100 * travel.error);
    }
  }
  const all = (key) => rows.map((row) => row[key]);
  return {
    table: [
      [
        'fabric-web, overlap',
        'strips hit',
        'defects found',
        'with one event',
        'events beside the mask',
        'on good strips',
        'travel unknown',
        'worst error, %',
      ],
      ...rows.map((row) => [
        `${100 * row.overlap}%`,
        ...[row.hit, row.found, row.single, row.elsewhere, row.onGood, row.unknown].map(String),
        row.error.toFixed(2),
      ]),
    ],
    targets: [
      atLeast('defective strips with an event on the defect', Math.min(...all('hit')), 27, String),
      atLeast(
        'real defects found with exactly one event, %',
        Math.min(...rows.map(({ found, single }) => (100 * single) / found)),
        95,
        (value) => value.toFixed(0),
      ),
      atMost('events on good strips', Math.max(...all('onGood')), 0, String),
      atMost('worst error of position on a strip, %', Math.max(...all('error')), 0.5, (value) =>
        value.toFixed(2),
      ),
    ],
  };
}
