/* Defects that anyone sees at once. Training paints them, to make sure that no threshold lets them pass. */
import type { Frame } from '../../imaging/frame.js';
import { paintBand, paintCrack, paintShadow, paintSpot, tint, wipeTexture } from '../../simulator/defects.js';
import { between } from '../../simulator/random.js';
import { scoreAtRate } from '../calibration/threshold.js';
import { fromScore } from '../fusion.js';
import type { Layer } from '../model.js';
import { pool } from '../pooling.js';
import { quantile } from '../statistics/summary.js';
import type { TrainingSet } from '../training/training-set.js';
import { visitSites, type Fold, type Site } from './sites.js';

const SITES_PER_FOLD = 2;
/** A black mark glares only on material above the first grey level, and a white one only below the second. */
export const MIN_LEVEL_FOR_DARK = 60;
const MAX_LEVEL_FOR_BRIGHT = 160;
/** A layer's limit lies at least this margin above the value that good frames exceed at this rate. */
const LIMIT_MARGIN = 1.1;
const LIMIT_RATE = 0.01;
/** A layer is judged by this quantile of a kind's values, so that one hidden site does not decide. */
const LOW_RANK = 0.2;

type Painter = (site: Site) => false | ((frame: Frame) => unknown);

const spot = (site: Site, contrast: number) => (frame: Frame) =>
  paintSpot(frame, { ...site, radiusPx: 10, contrast });
const line = (site: Site, widthPx: number, contrast: number) => (frame: Frame) =>
  paintCrack(frame, {
    ...site,
    widthPx,
    contrast,
    angleDeg: 180 * site.random(),
    lengthPx: Math.min(120, 0.6 * site.spanPx),
  });

const band = (site: Site, radiusPx: number, contrast: number) => (frame: Frame) =>
  paintBand(frame, { ...site, radiusPx, contrast, across: site.random() < 0.5 });

function paintSpecks(frame: Frame, { x, y, spanPx, random }: Site): void {
  const reachPx = Math.min(100, spanPx / 4);
  const near = (centre: number, size: number) =>
    Math.min(Math.max(centre + between(random, -reachPx, reachPx), 0), size - 1);
  for (let count = 0; count < 60; count++)
    paintSpot(frame, { x: near(x, frame.width), y: near(y, frame.height), radiusPx: 1.5, contrast: -0.95 });
}

const PAINTERS: Record<string, Painter> = {
  'black spots': (site) => site.level > MIN_LEVEL_FOR_DARK && spot(site, -0.9),
  'white spots': (site) => site.level < MAX_LEVEL_FOR_BRIGHT && spot(site, 0.9),
  'black cracks': (site) => site.level > MIN_LEVEL_FOR_DARK && line(site, 3, -0.9),
  'white scratches': (site) => site.level < MAX_LEVEL_FOR_BRIGHT && line(site, 1.2, 0.95),
  'many specks': (site) => site.level > MIN_LEVEL_FOR_DARK && ((frame) => paintSpecks(frame, site)),
  'chipped corners': (site) => (frame) =>
    paintSpot(frame, {
      ...site.corner,
      radiusPx: 32,
      contrast: site.level < MAX_LEVEL_FOR_BRIGHT ? 0.9 : -0.9,
    }),
  splits: (site) => site.level > MIN_LEVEL_FOR_DARK && band(site, 8, -0.7),
  'wide stains': (site) => (frame) =>
    paintShadow(frame, { ...site, radiusPx: Math.min(120, site.spanPx / 3), contrast: -0.5 }),
  'shade bands': (site) => band(site, Math.min(80, site.spanPx / 6), -1 / 3),
  'lost texture': (site) => (frame) =>
    wipeTexture(frame, { ...site, radiusPx: Math.min(80, site.spanPx / 3) }),
  'colour casts': (site) => site.channels === 3 && ((frame) => tint(frame, [1.12, 0.9, 0.9])),
};

export interface GlaringTrial {
  kind: string;
  /** Whether a check of the frame as a whole stopped it. */
  failedCheck: boolean;
  /** Before any limit is applied. */
  score: number;
  /** The peak of each layer, in the layer's own unit. */
  values: number[];
}

const byKind = (trials: GlaringTrial[]) =>
  Object.keys(PAINTERS)
    .map((name) => trials.filter(({ kind }) => kind === name))
    .filter((ofKind) => ofKind.length > 0);

/** The folds' thresholds play no part. */
export async function tryGlaring(set: TrainingSet, folds: Fold[]): Promise<GlaringTrial[]> {
  const trials: GlaringTrial[] = [];
  await visitSites('Painting glaring defects', set, folds, SITES_PER_FOLD, (site) => {
    const { layers } = site.model;
    for (const [kind, painter] of Object.entries(PAINTERS)) {
      const paint = painter(site);
      if (!paint) continue;
      const { reason, score, layerScores } = site.inspect(paint);
      if (score === null) continue;
      const values = layerScores.map((layerScore, index) => fromScore(layerScore, layers[index]));
      const failedCheck = reason !== 'ok' && reason !== 'defect';
      trials.push({ kind, failedCheck, score: pool(layerScores, site.model), values });
    }
  });
  return trials;
}

/**
 * For each kind that would pass with a score up to `passingScore`, gives a limit to the layer that tells it best
 * from good material. `goodValues` has the layers' peaks for each good frame.
 */
export function limitLayers(
  layers: Layer[],
  goodValues: number[][],
  trials: GlaringTrial[],
  passingScore: number,
): Layer[] {
  const limited = structuredClone(layers);
  const goodHighs = layers.map(({ knee }, index) =>
    Math.max(
      knee,
      scoreAtRate(
        LIMIT_RATE,
        goodValues.map((values) => values[index]),
      ),
    ),
  );
  for (const ofKind of byKind(trials)) {
    const passing = unguarded(ofKind, limited).filter(({ score }) => score <= passingScore);
    if (passing.length === 0) continue;
    const candidates = goodHighs.map((high, index) => {
      const ratios = ofKind.map(({ values }) => values[index] / high);
      const stopped = passing.filter(({ values }) => values[index] > LIMIT_MARGIN * high).length;
      return { index, high, stopped, lowRatio: quantile(ratios, LOW_RANK) };
    });
    const best = candidates
      .filter(({ lowRatio, stopped }) => lowRatio > LIMIT_MARGIN && stopped > 0)
      .sort((a, b) => b.lowRatio - a.lowRatio)
      .at(0);
    if (!best) continue;
    // Half way between good and glaring, in ratio.
    const limit = best.high * Math.max(Math.sqrt(best.lowRatio), LIMIT_MARGIN);
    limited[best.index].limit = Math.min(limit, limited[best.index].limit ?? Infinity);
  }
  return limited;
}

/** The trials that only the threshold can stop. */
export function unguarded(trials: GlaringTrial[], layers: Layer[]): GlaringTrial[] {
  return trials.filter(
    ({ failedCheck, values }) =>
      !failedCheck && layers.every(({ limit = Infinity }, index) => values[index] <= limit),
  );
}

/** The kinds of which more than one in ten pass. */
export function missedKinds(trials: GlaringTrial[], layers: Layer[], threshold: number) {
  return byKind(trials)
    .map((ofKind) => {
      const missed = unguarded(ofKind, layers).filter(({ score }) => score <= threshold).length;
      return { kind: ofKind[0].kind, missed, tried: ofKind.length };
    })
    .filter(({ missed, tried }) => missed > tried / 10);
}
