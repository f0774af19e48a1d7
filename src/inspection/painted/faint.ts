/* Defects from invisible to plain. How many of them a layer finds says what it is worth on a surface. */
import type { Frame } from '../../imaging/frame.js';
import { paintCrack, paintSpot, paintStain, shiftTexture } from '../../simulator/defects.js';
import { between, logBetween } from '../../simulator/random.js';
import type { Site } from './sites.js';

const DARK_SHARE = 0.7;

function blemish({ x, y, random }: Site, strength = 1) {
  const contrast = strength * logBetween(random, 0.08, 0.8) * (random() < DARK_SHARE ? -1 : 0.6);
  return { x, y, contrast, seed: Math.floor(1e6 * random()) };
}

const spot = (low: number, high: number) => (site: Site) => (frame: Frame) =>
  paintSpot(frame, { ...blemish(site), radiusPx: logBetween(site.random, low, high) });

const crack = (low: number, high: number) => (site: Site) => (frame: Frame) =>
  paintCrack(frame, {
    ...blemish(site),
    angleDeg: 180 * site.random(),
    lengthPx: logBetween(site.random, low, high),
    widthPx: logBetween(site.random, 1, 5),
  });

export const FAINT_PAINTERS: Record<string, (site: Site) => (frame: Frame) => unknown> = {
  'small spots': spot(1.5, 3.5),
  'large spots': spot(3.5, 8),
  'short cracks': crack(30, 80),
  'long cracks': crack(80, 200),
  stains: (site) => (frame) =>
    paintStain(frame, { ...blemish(site, 0.7), radiusPx: logBetween(site.random, 8, 40) }),
  'shifted texture':
    ({ x, y, random }) =>
    (frame) => {
      const radiusPx = logBetween(random, 8, 40);
      const [dx, dy] = [0, 1].map(() => Math.round(radiusPx * between(random, -0.5, 0.5)));
      shiftTexture(frame, { x, y, radiusPx }, dx, dy);
    },
};
