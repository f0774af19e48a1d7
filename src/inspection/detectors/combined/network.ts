/* The network as one source of the default method: what it learns from, and what a recipe keeps of that. */
import { isDeepStrictEqual } from 'node:util';
import { grownBox, type Frame } from '../../../imaging/frame.js';
import type { DefectSet } from '../../../imaging/labels.js';
import type { Measurement } from '../../model.js';
import { OUTPUTS } from '../../network/architecture.js';
import { hardestPlaces, openNetwork, trainNetwork, type Net } from '../../network/learn.js';
import { packDefect, packPatch, unpackDefect, unpackPatch, type Memory } from '../../network/memory.js';
import {
  boxNear,
  boxOnDefect,
  contrastChannel,
  cutDefect,
  cutPatch,
  defectPatches,
  wholePatch,
  type DefectPatch,
  type Patch,
} from '../../network/patches.js';
import type { Channel, NetworkOperator } from '../../plan.js';
import { Scanner } from '../../scanner.js';
import { GOLDEN_RATIO, mean, median, spread } from '../../statistics/summary.js';
import type { Reporter, TrainingSet } from '../../training/training-set.js';
import type { Revision } from '../detector.js';
import { CELL_PX } from './channels.js';

/** A layer's values are not negative, so the stored network gives its logit plus this. */
const LOGIT_ORIGIN = 16;
export const NETWORK_LAYER = { feature: 0, origin: LOGIT_ORIGIN, minSpread: 0.3 };

/** The good frames are held in this many pixels. Each gives a patch of at least the next side, or none. */
const MAX_PIXELS = 8_000_000;
const MIN_PATCH_PX = 128;
const MAX_DEFECTS = 200;
/** One frame in so many is held out, to show how the network scores material that it has not seen. */
const PARTS = 3;
/** A recipe keeps this many patches of each sort, of this side. */
const KEPT = { good: 48, held: 16, accepted: 32, defects: 32 };
const KEPT_PX = 64;
const KEPT_DEFECT_PX = 96;
/** Learning more takes up to this many steps, at this fraction of the usual rate. More would fit the few patches too well. */
const REVISION_STEPS = 240;
const REVISION_PACE = 0.5;
const SCATTER_SHARE = 0.25;
/** In a revision, a false reject is shown as often as this many patches of good material. */
const ACCEPTED_REPEATS = 4;
const STAGE = 'Training the network';

function encode({ layers, weights }: Net, grain: number, shift = 0): NetworkOperator {
  const stored = weights.slice();
  stored[stored.length - OUTPUTS] += LOGIT_ORIGIN + shift;
  if (!stored.every(Number.isFinite)) throw new Error('The network could not learn from these images.');
  return { kind: 'network', layers, weights: Buffer.from(stored.buffer).toString('base64'), grain };
}

function decode({ layers, weights }: NetworkOperator): Net {
  const values = new Float32Array(Uint8Array.from(Buffer.from(weights, 'base64')).buffer);
  values[values.length - OUTPUTS] -= LOGIT_ORIGIN;
  return { layers, weights: values };
}

/** Gives a function from a frame to its contrast, which the next call writes over. */
async function withContrast<Result>(
  { correction, rules, area }: Measurement,
  level: number,
  use: (contrastOf: (frame: Frame) => Patch) => Promise<Result> | Result,
): Promise<Result> {
  using scanner = new Scanner({ correction, rules, area, channels: [contrastChannel(level)] });
  return await use((frame) => wholePatch(scanner.scan(frame).grid(0)));
}

function readDefects(
  base: Measurement,
  level: number,
  defects: DefectSet | undefined,
): Promise<DefectPatch[]> {
  return withContrast(base, level, async (contrastOf) => {
    const placed = [...(defects?.labels ?? []).entries()].filter(([, labels]) => labels.length > 0);
    const patches: DefectPatch[] = [];
    for (const [index, labels] of defects ? spread(placed, MAX_DEFECTS) : []) {
      const frame = contrastOf(await (defects as DefectSet).read(index));
      patches.push(...defectPatches(frame, labels, level, Math.ceil(MAX_DEFECTS / placed.length)));
    }
    return patches;
  });
}

/** A patch of each of these frames, or of some, in memory that does not grow with their number. */
async function readGood(
  set: TrainingSet,
  base: Measurement,
  level: number,
  indices: number[],
  pixels: number,
) {
  const chosen = spread(indices, Math.floor(pixels / MIN_PATCH_PX ** 2));
  const quota = pixels / chosen.length;
  const patches: Patch[] = [];
  await set.scan('Collecting examples', { ...base, channels: [contrastChannel(level)] }, chosen, (scan) => {
    const whole = wholePatch(scan.grid(0));
    const blockPx = scan.blocks.cellPx / 2 ** level;
    const { extent } = scan;
    const box = {
      x: extent.left * blockPx,
      y: extent.top * blockPx,
      width: (extent.right + 1 - extent.left) * blockPx,
      height: (extent.bottom + 1 - extent.top) * blockPx,
    };
    const inspected = cutPatch(
      whole,
      grownBox(box, 0, { width: whole.contrast.columns, height: whole.contrast.rows }),
    );
    const { columns, rows } = inspected.contrast;
    const height = Math.min(rows, Math.floor(Math.max(Math.sqrt(quota), quota / columns)));
    // The patches of all frames together cover the material evenly.
    const x = columns * ((patches.length * GOLDEN_RATIO) % 1);
    const y = rows * ((patches.length * Math.SQRT2) % 1);
    patches.push(cutPatch(inspected, boxNear(inspected.contrast, x, y, Math.floor(quota / height), height)));
  });
  return patches;
}

/** From each patch, the part around its highest score; the highest first. */
function hardestParts(net: Net, grain: number, patches: Patch[], perPatch = 1) {
  using network = openNetwork(net);
  return patches
    .flatMap((patch) => hardestPlaces(network, patch, grain, perPatch))
    .sort((a, b) => b.logit - a.logit)
    .map(({ patch, x, y }) => cutPatch(patch, boxNear(patch.contrast, x, y, KEPT_PX)));
}

function packDefects(defects: DefectPatch[]): Memory['defects'] {
  return defects.flatMap((patch) => {
    const whole = { x: 0, y: 0, width: patch.contrast.columns, height: patch.contrast.rows };
    const box = boxOnDefect(patch, whole, KEPT_DEFECT_PX);
    return box ? [packDefect(cutDefect(patch, box))] : [];
  });
}

/** `held` are the frames that the network has not seen. */
export async function learnNetwork(
  set: TrainingSet,
  base: Measurement,
  { level, steps, seed, defects }: { level: number; steps: number; seed: number; defects?: DefectSet },
): Promise<{ channel: Channel; memory: Memory; held: number[] }> {
  const parts = set.split(PARTS);
  const held = set.all.filter((index) => parts[index] === 1);
  const seen = set.all.filter((index) => parts[index] !== 1);
  const good = await readGood(set, base, level, seen, MAX_PIXELS);
  const known = await readDefects(base, level, defects);
  const grain = median(good.map((patch) => patch.grain));
  const lesson = { good, defects: known, grain, steps, seed };
  const net = await trainNetwork(lesson, (done) => set.report(STAGE, done, steps));
  const unseen = await readGood(set, base, level, spread(held, KEPT.held), MAX_PIXELS / 4);
  const hardest = hardestParts(net, grain, good, Math.ceil(KEPT.good / good.length));
  const stepPx = CELL_PX >> level;
  return {
    channel: { operator: encode(net, grain), level, windowPx: stepPx, stepPx },
    memory: {
      steps,
      good: hardest.slice(0, KEPT.good).map(packPatch),
      held: hardestParts(net, grain, unseen).map(packPatch),
      accepted: [],
      defects: spread(packDefects(known), KEPT.defects),
    },
    held,
  };
}

/** Trains on from the patches that the recipe has kept, and keeps the scores of good material where they were. */
export async function reviseNetwork(
  base: Measurement,
  { operator, level }: { operator: NetworkOperator; level: number },
  memory: Memory,
  { falseRejects, defects }: Revision,
  report: Reporter,
): Promise<{ operator: NetworkOperator; memory: Memory }> {
  const { grain } = operator;
  const before = decode(operator);
  const blemishes = await withContrast(base, level, async (contrastOf) => {
    const parts: Patch[] = [];
    for (let index = 0; falseRejects && index < falseRejects.names.length; index++)
      parts.push(...hardestParts(before, grain, [contrastOf(await falseRejects.read(index))], 2));
    return parts.map(packPatch);
  });
  const isNew = (patch: object) => !memory.defects.some((old) => isDeepStrictEqual(old, patch));
  const added = packDefects(await readDefects(base, level, defects)).filter(isNew);
  if (blemishes.length + added.length === 0) return { operator, memory };

  const accepted = [...memory.accepted, ...blemishes];
  const known = [...memory.defects, ...added];
  const good = [
    ...memory.good,
    ...accepted.flatMap((patch) => Array.from({ length: ACCEPTED_REPEATS }, () => patch)),
  ];
  const steps = Math.min(REVISION_STEPS, memory.steps);
  const start = { ...before, pace: REVISION_PACE };
  const lesson = {
    good: good.map(unpackPatch),
    defects: known.map(unpackDefect),
    grain,
    steps,
    seed: 0,
    start,
  };
  const after = await trainNetwork(lesson, (done) => report(STAGE, done, steps));

  const held = memory.held.map(unpackPatch);
  const [was, now] = [before, after].map((net) => {
    using network = openNetwork(net);
    return held.map((patch) => hardestPlaces(network, patch, grain, 1)[0].logit);
  });
  const rises = now.map((logit, index) => logit - was[index]);
  // Those patches were the old network's peaks. The new one has its own elsewhere, higher by a share of the scatter.
  const scatter = Math.sqrt(mean(rises.map((rise) => (rise - mean(rises)) ** 2)));
  // The new defects have room first, up to half of it if the old ones need the rest.
  const keptNew = spread(added, Math.max(KEPT.defects - memory.defects.length, KEPT.defects / 2));
  const revised = {
    ...memory,
    accepted: accepted.slice(-KEPT.accepted),
    defects: [...spread(memory.defects, KEPT.defects - keptNew.length), ...keptNew],
  };
  return {
    operator: encode(after, grain, -mean(rises) - SCATTER_SHARE * scatter),
    memory: revised,
  };
}
