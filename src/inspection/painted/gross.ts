/* Defects that anyone sees at once. Training paints them, to make sure that no threshold lets them pass. */
import type { Frame } from '../../imaging/frame.js';
import { paintBand, paintCrack, paintShadow, paintSpot, tint, wipeTexture } from '../../simulator/defects.js';
import { between } from '../../simulator/random.js';
import type { Painter, Site } from './sites.js';

/** A black mark is gross only on material above the first grey level, and a white one only below the second. */
export const MIN_LEVEL_FOR_DARK = 60;
const MAX_LEVEL_FOR_BRIGHT = 160;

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
  for (let count = 0; count < 100; count++)
    paintSpot(frame, { x: near(x, frame.width), y: near(y, frame.height), radiusPx: 1.2, contrast: -0.95 });
}

export const GROSS_PAINTERS: Record<string, Painter> = {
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

export interface GrossTrial {
  kind: string;
  /** Infinite if a check of the frame as a whole stopped it. */
  score: number;
}

/** The kinds of which more than one in ten pass. */
export function missedKinds(trials: GrossTrial[], threshold: number) {
  return Object.keys(GROSS_PAINTERS)
    .map((kind) => {
      const ofKind = trials.filter((trial) => trial.kind === kind);
      return { kind, missed: ofKind.filter(({ score }) => score <= threshold).length, tried: ofKind.length };
    })
    .filter(({ missed, tried }) => missed > tried / 10);
}
