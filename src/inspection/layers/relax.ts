import type { Frame, FrameSet } from '../../imaging/frame.js';
import { valueAt, type Grid } from '../../imaging/grid.js';
import { acceptMaterial } from '../frame-checks/learn-limits.js';
import type { Layer, Model } from '../model.js';
import type { Channel, Projection } from '../plan.js';
import { Scanner, type Scan } from '../scanner.js';
import { whiten } from '../statistics/gaussian.js';
import { fromScore, Fusion } from './fusion.js';

/** An accepted frame stays this fraction of the way from the threshold to the usual score, so that the next one like it passes too. */
const ACCEPTED_MARGIN = 0.25;
/** The same for a limit, as a ratio. */
const LIMIT_MARGIN = 1.1;
/** The addon holds no more, and each costs time on every frame. */
const MAX_CENTRES = 256;

/** A cell that scores too high: its features, and the highest value that its layer may see there. */
interface Blemish {
  features: Float32Array;
  allowed: number;
}

function scanOnce(model: Model, channels: Channel[], frame: Frame): Scan {
  using scanner = new Scanner({ ...model, channels });
  return scanner.scan(frame);
}

/** The same channel, giving all of its features. */
function unreduced(channel: Channel): Channel {
  const { operator } = channel;
  return {
    ...channel,
    projection: undefined,
    operator: operator.kind === 'ridges' ? { ...operator, weights: undefined } : operator,
  };
}

/** `cell` counts in the score map, which may have a column or a row more than the grid. */
function featuresAt(grid: Grid, map: Grid, cell: number): Float32Array {
  const x = Math.min(cell % map.columns, grid.columns - 1);
  const y = Math.min(Math.floor(cell / map.columns), grid.rows - 1);
  return Float32Array.from({ length: grid.features }, (_, feature) => valueAt(grid, x, y, feature));
}

/** Adds each blemish as a cluster centre of good material, unless one that was just added lies near enough. */
function addCentres({ kind, classes: [[density]] }: Projection, blemishes: Blemish[]): void {
  const added: Float32Array[] = [];
  const centres = (density.centres ??= density.mean.map(() => 0));
  for (const { features, allowed } of blemishes) {
    const point = whiten(features, density);
    const reach = kind === 'distance' ? allowed : Math.sqrt(allowed);
    if (added.some((centre) => Math.hypot(...centre.map((value, i) => value - point[i])) < reach)) continue;
    added.push(point);
    if (centres.push(...point) > MAX_CENTRES * point.length)
      throw new Error('The recipe cannot hold so many exceptions. Teach the material again.');
  }
}

/** Lowers the weights of only those orientations in which the lines run, and only for their polarity. */
function lowerWeights(weights: number[], polarity: number, blemishes: Blemish[]): void {
  for (const { features, allowed } of blemishes) {
    for (let line = polarity; line < weights.length; line += 2) {
      if (features[line] * weights[line] > allowed) weights[line] = allowed / features[line];
    }
  }
}

function fused(fusion: Fusion, frame: Frame, scan: Scan): Fusion {
  fusion.fuse(scan, frame);
  return fusion;
}

/** The highest score that each layer may keep, so that together they give an accepted score. */
function layerTarget({ threshold, baseline }: Model, fusion: Fusion): number {
  const { layerScores } = fusion;
  const accepted = threshold - ACCEPTED_MARGIN * Math.max(threshold - baseline.score, 0);
  let target = Math.max(...layerScores);
  const pooled = () => fusion.pool(layerScores.map((score) => Math.min(score, target)));
  while (pooled() > accepted && target > baseline.score / 2) target *= 0.99;
  return target;
}

function relax(model: Model, layer: Layer, target: number, frame: Frame, scan: Scan, full: Scan): void {
  const fusion = new Fusion({ ...model, layers: [{ ...layer, limit: undefined }] });
  const map = fusion.fuse(scan, frame);
  const scores = map.values;
  if (fusion.peak <= target) return;
  const excess = (score: number) => fromScore(score, layer) / fromScore(target, layer);
  const blemishes = () =>
    [...scores.keys()]
      .filter((cell) => scores[cell] > target)
      .sort((a, b) => scores[b] - scores[a])
      .map((cell) => ({
        features: featuresAt(full.grid(layer.grid), map, cell),
        allowed: featuresAt(scan.grid(layer.grid), map, cell)[layer.feature] / excess(scores[cell]),
      }));

  const channel = typeof layer.grid === 'number' ? model.channels[layer.grid] : undefined;
  if (channel?.operator.kind === 'ridges' && channel.operator.weights) {
    lowerWeights(channel.operator.weights, layer.feature, blemishes());
  } else if (channel?.projection && channel.projection.kind !== 'logRatio') {
    addCentres(channel.projection, blemishes());
  } else {
    const factor = excess(fusion.peak);
    layer.knee *= factor;
    layer.slope /= factor;
  }
}

/**
 * A model that also takes this frame for good material. It changes only where the frame needs it, so it
 * needs none of the training images, and the threshold stays.
 */
function acceptFrame(original: Model, frame: Frame, fusionOf: (model: Model) => Fusion): Model {
  const model = structuredClone(original);
  const { channels } = original;
  const scan = scanOnce(model, channels, frame);
  const full = scanOnce(model, channels.map(unreduced), frame);
  acceptMaterial(model.frameLimits, scan.statistics, model.rules);
  // A layer that is worked out from a channel sees what the channel has learnt, so it comes after a new scan.
  const target = layerTarget(model, fused(fusionOf(model), frame, scan));
  const ofChannels = model.layers.filter(({ grid }) => typeof grid === 'number');
  for (const layer of ofChannels) relax(model, layer, target, frame, scan, full);
  const relaxed = scanOnce(model, model.channels, frame);
  for (const layer of model.layers.filter((one) => !ofChannels.includes(one)))
    relax(model, layer, target, frame, relaxed, relaxed);
  fused(fusionOf(model), frame, relaxed).layerScores.forEach((score, index) => {
    const layer = model.layers[index];
    if (fromScore(score, layer) > (layer.limit ?? Infinity))
      layer.limit = LIMIT_MARGIN * fromScore(score, layer);
  });
  return model;
}

/** The same for each of these frames in turn. */
export async function relaxFor(
  model: Model,
  frames: FrameSet | undefined,
  fusionOf: (model: Model) => Fusion,
): Promise<Model> {
  let relaxed = model;
  for (let index = 0; frames && index < frames.names.length; index++)
    relaxed = acceptFrame(relaxed, await frames.read(index), fusionOf);
  return relaxed;
}
