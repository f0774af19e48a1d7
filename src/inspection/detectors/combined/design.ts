/* The fixed measures of the default method. They catch the defect that nobody painted. */
import { BROAD, BROAD_CELL_PX } from '../../broad.js';
import type { ChannelLearner, Design } from '../../layers/design.js';
import { outlineLayers } from '../../layers/outline.js';
import type { Measurement } from '../../model.js';
import type { Channel } from '../../plan.js';
import { learnEigenfilters } from '../../training/eigenfilters.js';
import type { TrainingSet } from '../../training/training-set.js';
import { energyLearner, pathLearner, ridgeLearner } from './channels.js';
import type { Survey } from './survey.js';
import type { Source } from './weights.js';

const BLOBS: Channel = {
  operator: { kind: 'blobs', radiusPx: 5, needsRing: true },
  level: 2,
  windowPx: 2,
  stepPx: 2,
};
const TEXTURE: Channel = {
  operator: { kind: 'cooccurrence' },
  level: 1,
  windowPx: 24,
  stepPx: BROAD_CELL_PX / 2,
};
/** On even material, the least spreads keep a slight change of the light or the focus from being a defect. */
const BROAD_SOURCES: Source[] = [
  { grid: 'broad', feature: BROAD.dip, minSpread: 0.01, zoned: true },
  { grid: 'broad', feature: BROAD.darker, minSpread: 0.03, zoned: true },
  { grid: 'broad', feature: BROAD.brighter, minSpread: 0.03, zoned: true, reserve: true },
  { grid: 'broad', feature: BROAD.lostTexture, minSpread: 0.04, reserve: true },
  { grid: 'broad', feature: BROAD.addedTexture, minSpread: 0.04, reserve: true },
  { grid: 'broad', feature: BROAD.specks, show: 'ifHighest', reserve: true },
];
const HUE_SOURCES: Source[] = [
  { grid: 'hue', feature: 0, zoned: true, soleOffset: 3.5 },
  { grid: 'broad', feature: BROAD.cast, minSpread: 0.5, soleOffset: 3.5 },
];

export async function designSources(
  set: TrainingSet,
  base: Measurement,
  { repeats }: Survey,
): Promise<Design & { layers: Source[] }> {
  const filters = await learnEigenfilters(set, base, [0, 1, 2]);
  const channels: ChannelLearner[] = [];
  const add = (learner: ChannelLearner) => channels.push(learner) - 1;
  const fine = add(energyLearner({ level: 0, windowPx: 8, centres: 0 }, filters[0]));
  const middle = add(energyLearner({ level: 1, windowPx: 4, centres: 0 }, filters[1]));
  const coarse = add(energyLearner({ level: 2, windowPx: 4, centres: 64 }, filters[2]));
  const ridges = add(ridgeLearner());
  // Against the frame's own roughness, a faint line stands out.
  const lines = { grid: ridges, relative: true, sharp: true, zoned: true };
  const paths = add(pathLearner());
  const blobs = { grid: add({ channel: BLOBS }), minSpread: 0.005, zoned: true };
  const textureChannel = add({ channel: TEXTURE });
  const repeated = repeats && add({ channel: repeats });
  const hues = base.correction.colour === true;
  const layers: Source[] = [
    ...[fine, middle].map((grid) => ({ grid, feature: 0, sharp: true, zoned: true, reserve: true })),
    { grid: coarse, feature: 0, zoned: true },
    { ...lines, feature: 0 },
    { ...lines, feature: 1, reserve: true },
    // Each direction has a scale of its own, so that grain which runs one way does not hide a crack across it.
    ...[0, 1, 2, 3].map((feature): Source => ({
      grid: paths,
      feature,
      minSpread: 4,
      sharp: true,
      show: 'ifFailing',
    })),
    { ...blobs, feature: 0 },
    { ...blobs, feature: 1, reserve: true },
    ...BROAD_SOURCES,
    ...(repeated === undefined
      ? []
      : [0, 1].map((feature) => ({ grid: repeated, feature, zoned: true, reserve: feature === 0 }))),
    ...(hues ? HUE_SOURCES : []),
    ...outlineLayers(base).map((layer) => ({ ...layer, soleOffset: 2 })),
  ];
  const broad = {
    textureChannel,
    speckChannel: fine,
    shadeCells: 3,
    speckCells: 5,
    speckCap: 30,
    levelFloor: 4,
    textureFloor: 0.002,
  };
  return { channels, layers, broad, hues };
}
