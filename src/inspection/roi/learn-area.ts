/* Finds out what the good frames show: material alone, material with an edge, or parts on a belt. */
import { cellCount, findRegions } from '../../imaging/connected.js';
import type { Frame, FrameSet } from '../../imaging/frame.js';
import type { Grid, Mask } from '../../imaging/grid.js';
import { BLOCK_PX } from '../extractor.js';
import type { Measurement } from '../model.js';
import { BeltExamples, fitSays, learnBelt, TEXTURE_CUES } from '../parts/learn-belt.js';
import { FINE_CELL_PX, learnPart } from '../parts/learn-part.js';
import { eachCell, smoothed, View } from '../parts/view.js';
import { mean, median, quantile, spread } from '../statistics/summary.js';
import type { Pass, TrainingSet } from '../training/training-set.js';
import { drawnMask } from './area.js';
import { BackgroundEstimate } from './learn-background.js';
import { areDistinct, blocksOf, isPure, SceneEstimate, splitLevels } from './scene.js';

const SURVEYED_FRAMES = 16;
const MAX_LEVELS_PER_FRAME = 5000;
/** Material looks less like the empty belt than all but a few places of that do, by this much cover. */
const HIGHEST_RANK = 0.998;
const MIN_RISE = 0.1;
const ROUNDS = 2;
/** The good frames must show the empty belt in this share of their area. */
const MIN_BELT_SHARE = 0.01;
const NO_BELT =
  'The good images do not show the belt of the empty ones. Take both with the same camera and light, or leave out the empty ones.';
const NO_MATERIAL = 'The good images look like the empty belt. Check that each folder has the right images.';

type Place = [number, number];

/** Pixels of both kinds, and how much of a frame is belt. */
interface Sorted {
  examples: BeltExamples;
  beltShare: number;
}

async function sortByEvidence(pass: Pass, drawn: Mask | null): Promise<Sorted | 'none' | 'doubtful'> {
  const seen: number[] = [];
  await pass((frame) =>
    seen.push(...spread(blocksOf(frame, drawn), MAX_LEVELS_PER_FRAME).map(({ level }) => level)),
  );
  const levels = splitLevels(seen);
  if (!areDistinct(...levels)) return 'none';
  const scene = new SceneEstimate(levels);
  await pass((frame) => scene.add(frame, blocksOf(frame, drawn)));
  const { found, isDoubtful } = scene.result();
  if (!found) return isDoubtful ? 'doubtful' : 'none';
  const examples = new BeltExamples();
  const { level: belt, materialLevel: material } = found;
  await pass((frame) => {
    const blocks = blocksOf(frame, drawn);
    const places = (own: number, other: number) =>
      blocks
        .filter(({ level }) => isPure(level, own, other))
        .map(({ left, top }): Place => [left + BLOCK_PX / 2, top + BLOCK_PX / 2]);
    examples.add('belt', frame, places(belt, material));
    examples.add('material', frame, places(material, belt));
  });
  return { examples, beltShare: mean(seen.map((level) => Number((level - belt) / (material - belt) < 0.5))) };
}

/** Takes for material the largest region of each frame that these examples tell from the empty belt. */
async function sortAgain(
  pass: Pass,
  drawn: Mask | null,
  earlier: BeltExamples,
  empty: Frame,
): Promise<Sorted> {
  // With a level that no frame has, the light is taken to be the same in both.
  const rough = { says: fitSays(earlier, TEXTURE_CUES).says, biasPx: 0, rank: 0, level: Infinity };
  const coverOf = (frame: Frame) => smoothed(smoothed(new View(frame, drawn, rough, FINE_CELL_PX).cover));
  const highest = ({ values }: Grid) => quantile(values.filter(Number.isFinite), HIGHEST_RANK);
  const emptyCover = highest(coverOf(empty));
  const examples = new BeltExamples();
  examples.belt.push(...earlier.belt);
  const shares: number[] = [];
  await pass((frame) => {
    const cover = coverOf(frame);
    const floor = emptyCover + Math.max(MIN_RISE, (highest(cover) - emptyCover) / 3);
    const regions = findRegions(cover, floor, floor).sort((a, b) => cellCount(b) - cellCount(a));
    const places = (regions.at(0)?.runs ?? []).flatMap(({ y, first, last }) =>
      Array.from({ length: last - first + 1 }, (_, step): Place => [
        FINE_CELL_PX * (first + step),
        FINE_CELL_PX * y,
      ]),
    );
    examples.add('material', frame, places);
    const cells = regions.reduce((sum, region) => sum + cellCount(region), 0);
    shares.push(1 - cells / cover.values.filter(Number.isFinite).length);
  });
  return { examples, beltShare: median(shares) };
}

async function sortByEmptyBelt(pass: Pass, drawn: Mask | null, empty: FrameSet): Promise<Sorted> {
  const everywhere = (examples: BeltExamples, kind: 'belt' | 'material') => (frame: Frame) => {
    const places: Place[] = [];
    eachCell(frame, drawn, FINE_CELL_PX, (x, y) => places.push([x, y]));
    examples.add(kind, frame, places);
  };
  // At first, all of a good frame counts as material.
  const mixed = new BeltExamples();
  const sizes = new Set<string>();
  await pass((frame) => {
    sizes.add(`${frame.width}x${frame.height}`);
    everywhere(mixed, 'material')(frame);
  });
  for (const index of spread([...empty.names.keys()], SURVEYED_FRAMES)) {
    const frame = await empty.read(index);
    const size = `${frame.width}x${frame.height}`;
    if (!sizes.has(size))
      throw new Error(
        `The empty belt in ${empty.names[index]} is ${size}; the good images are ${[...sizes][0]}.`,
      );
    everywhere(mixed, 'belt')(frame);
  }
  let sorted = { examples: mixed, beltShare: 0 };
  for (let round = 0; round < ROUNDS; round++) {
    sorted = await sortAgain(pass, drawn, sorted.examples, await empty.read(0));
    if (sorted.beltShare < MIN_BELT_SHARE) throw new Error(NO_BELT);
    if (sorted.beltShare === 1) throw new Error(NO_MATERIAL);
  }
  return sorted;
}

/**
 * Adds a part or a background to the measurement's area. Gives true if the whole area is inspected although a belt
 * may be in view.
 */
export async function learnArea(
  set: TrainingSet,
  base: Measurement,
  empty: FrameSet | undefined,
): Promise<boolean> {
  const some = spread(set.all, SURVEYED_FRAMES);
  const pass: Pass = (visit, indices = some) => set.read('Finding the material', indices, visit);
  const drawn = drawnMask(base.area, await set.frames.read(0));
  const sorted = empty ? await sortByEmptyBelt(pass, drawn, empty) : await sortByEvidence(pass, drawn);
  if (typeof sorted === 'string') return sorted === 'doubtful';
  const { examples, beltShare } = sorted;
  const belt = learnBelt(examples, beltShare);
  base.area.part = await learnPart(pass, drawn, belt);
  if (base.area.part) return false;
  const materialLevel = 255 * median(examples.material.map(([level]) => level));
  if (!areDistinct(belt.level, materialLevel)) return true;
  const estimate = new BackgroundEstimate(belt.level, materialLevel);
  await set.scan('Finding the edge', base, set.all, ({ blocks, mask }) => estimate.add(blocks, mask));
  base.area.background = estimate.result();
  return base.area.background === undefined && empty !== undefined;
}
