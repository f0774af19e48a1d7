import type { Frame } from '../../imaging/frame.js';
import { judgeLook } from '../frame-checks/limits.js';
import type { Grid } from '../extractor.js';
import { fromScore, Fusion, type Layer } from '../fusion.js';
import { Inspector } from '../inspector.js';
import type { Model } from '../model.js';
import type { Channel, Projection } from '../plan.js';
import { Scanner, type Scan } from '../scanner.js';
import { whiten } from '../statistics/gaussian.js';
import { withChannels } from './training-set.js';

/** An accepted frame scores no more than this share of the threshold, so that the next one like it passes too. */
const ACCEPTED_SHARE = 0.9;
/** The addon holds no more, and each costs time on every frame. */
const MAX_LOOKS = 256;

/** A cell that scores too high: its features, and the highest value that its layer may see there. */
interface Blemish {
  features: Float32Array;
  allowed: number;
}

function scanOnce(model: Model, channels: Channel[], frame: Frame): Scan {
  const scanner = new Scanner(withChannels(model, channels));
  try {
    return scanner.scan(frame);
  } finally {
    scanner.close();
  }
}

/** The same channel, giving all of its features. */
function unreduced(channel: Channel): Channel {
  const { operator } = channel;
  return {
    ...channel,
    projection: undefined,
    operator: operator.kind === 'valleys' ? { ...operator, weights: undefined } : operator,
  };
}

function featuresAt({ columns, features, values }: Grid, cell: number): Float32Array {
  const first = Math.floor(cell / columns) * features * columns + (cell % columns);
  return Float32Array.from({ length: features }, (_, feature) => values[first + feature * columns]);
}

/** Adds each blemish as a look of good material, unless one that was just added lies near enough. */
function addLooks({ kind, classes: [[density]] }: Projection, blemishes: Blemish[]): void {
  const added: Float32Array[] = [];
  const centres = (density.centres ??= density.mean.map(() => 0));
  for (const { features, allowed } of blemishes) {
    const point = whiten(features, density);
    const reach = kind === 'distance' ? allowed : Math.sqrt(allowed);
    if (added.some((look) => Math.hypot(...look.map((value, i) => value - point[i])) < reach)) continue;
    added.push(point);
    if (centres.push(...point) > MAX_LOOKS * point.length)
      throw new Error('The recipe cannot hold so many exceptions. Teach the material again.');
  }
}

/** Dulls only the orientations in which the lines run, and only for lines as dark, or as bright, as these. */
function dullLines(weights: number[], polarity: number, blemishes: Blemish[]): void {
  for (const { features, allowed } of blemishes) {
    for (let line = polarity; line < weights.length; line += 2) {
      if (features[line] * weights[line] > allowed) weights[line] = allowed / features[line];
    }
  }
}

function relax(model: Model, layer: Layer, frame: Frame, scan: Scan, full: Scan): void {
  const target = ACCEPTED_SHARE * model.threshold;
  const fusion = new Fusion([layer]);
  const scores = fusion.fuse(scan, frame).values;
  if (fusion.peak <= target) return;
  const excess = (score: number) => fromScore(score, layer) / fromScore(target, layer);
  const blemishes = () =>
    [...scores.keys()]
      .filter((cell) => scores[cell] > target)
      .sort((a, b) => scores[b] - scores[a])
      .map((cell) => ({
        features: featuresAt(full.grid(layer.grid), cell),
        allowed: featuresAt(scan.grid(layer.grid), cell)[layer.feature] / excess(scores[cell]),
      }));

  const channel = typeof layer.grid === 'number' ? model.plan.channels[layer.grid] : undefined;
  if (channel?.operator.kind === 'valleys' && channel.operator.weights) {
    dullLines(channel.operator.weights, layer.feature, blemishes());
  } else if (channel?.projection && channel.projection.kind !== 'logRatio') {
    addLooks(channel.projection, blemishes());
  } else {
    const factor = excess(fusion.peak);
    layer.knee *= factor;
    layer.slope /= factor;
  }
}

/**
 * A model that also takes this frame for good material. It gives way only where the frame needs it, so it
 * needs none of the training images, and the threshold stays.
 */
export function acceptFrame(original: Model, frame: Frame): Model {
  const model = structuredClone(original);
  const { channels } = original.plan;
  const [scan, full] = [scanOnce(model, channels, frame), scanOnce(model, channels.map(unreduced), frame)];
  if (judgeLook(scan.look, model.appearance)?.reason === 'wrong_material')
    model.appearance.signatures.push(scan.look.signature);
  for (const layer of model.layers) relax(model, layer, frame, scan, full);

  const inspector = new Inspector(model);
  const { verdict, reason } = inspector.inspect(frame);
  inspector.close();
  if (verdict !== 'pass') throw new Error(`The recipe cannot learn from a frame that it finds ${reason}.`);
  return model;
}

/** A factor below 1 finds fainter defects, and rejects more good parts. */
export function scaleThreshold(model: Model, factor: number): Model {
  return { ...model, threshold: model.threshold * factor, lowThreshold: model.lowThreshold * factor };
}
