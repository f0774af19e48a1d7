import { crop, grownBox, type Frame, type FrameSet } from '../../imaging/frame.js';
import { paintCrack, paintSpot, paintStain } from '../../simulator/defects.js';
import { seededRandom } from '../../simulator/random.js';
import { Inspector } from '../inspector.js';
import type { Model } from '../model.js';
import type { Reporter } from '../training/training-set.js';
import { MIN_LEVEL_FOR_DARK } from './gross.js';
import type { DetectionLimit } from './limit.js';
import { sitesIn, type Site } from './sites.js';

/** Of twenty sites, one may miss. That is nine in ten, with room for chance. */
const SITES = 20;
const CONTRASTS = [0.6, 0.3, 0.15];
const SIZES_PX = [2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192];
export const CRACK_WIDTH_PX = 2;
const MIN_PICTURE_PX = 96;

type Mark = Pick<Site, 'x' | 'y'> & { contrast: number; angleDeg: number; seed: number };

const KINDS = {
  spot: {
    minPx: 2,
    maxPx: 48,
    paint: (frame: Frame, mark: Mark, px: number) => paintSpot(frame, { ...mark, radiusPx: px / 2 }),
  },
  crack: {
    minPx: 8,
    maxPx: 192,
    paint: (frame: Frame, mark: Mark, px: number) =>
      paintCrack(frame, { ...mark, lengthPx: px, widthPx: CRACK_WIDTH_PX }),
  },
  stain: {
    minPx: 16,
    maxPx: 192,
    paint: (frame: Frame, mark: Mark, px: number) => paintStain(frame, { ...mark, radiusPx: px / 2 }),
  },
};

/** Each of the folds is a model, and good frames that it has not seen. */
export async function measureDetectionLimits(
  frames: FrameSet,
  folds: { model: Model; held: number[] }[],
  report?: Reporter,
): Promise<DetectionLimit[]> {
  const { frameLimits, mmPerPx } = folds[0].model;
  const sign = frameLimits.medianLevel > MIN_LEVEL_FOR_DARK ? -1 : 1;
  // `needed` has the two largest sizes that any site has needed so far; a smaller one need not be tried.
  const searches = (Object.keys(KINDS) as DetectionLimit['kind'][]).flatMap((kind) =>
    CONTRASTS.map((contrast) => ({
      kind,
      contrast: sign * contrast,
      needed: [KINDS[kind].minPx, KINDS[kind].minPx],
    })),
  );
  let sites = 0;
  const trySite = (site: Site, inspector: Inspector) => {
    const passes = (paint: (frame: Frame) => unknown) =>
      inspector.inspect(site.painted(paint)).verdict === 'pass';
    // A frame that fails unpainted would count as a catch at every size.
    if (!passes(() => undefined)) return;
    sites++;
    const shape = { angleDeg: 180 * site.random(), seed: Math.floor(1e6 * site.random()) };
    for (const search of searches) {
      const { maxPx, paint } = KINDS[search.kind];
      const mark = { ...site, ...shape, contrast: search.contrast };
      const sizes = SIZES_PX.filter((px) => px >= search.needed[1] && px <= Math.min(maxPx, site.spanPx));
      const caught = sizes.find((px) => !passes((frame) => paint(frame, mark, px)));
      search.needed = [...search.needed, caught ?? Infinity].sort((a, b) => b - a).slice(0, 2);
    }
  };
  const random = seededRandom(SITES);
  const tried = folds.filter(({ held }) => held.length > 0);
  for (const [done, { model, held }] of tried.entries()) {
    using inspector = new Inspector(model);
    for await (const site of sitesIn(frames, held, model, Math.ceil(SITES / tried.length), random))
      trySite(site, inspector);
    await report?.('Finding the detection limits', done + 1, tried.length);
  }
  return searches.map(({ kind, contrast, needed: [, px] }) => {
    const size_px = Number.isFinite(px) && sites > 1 ? px : null;
    const inMm = mmPerPx && { size_mm: size_px && Number((size_px * mmPerPx).toPrecision(3)) };
    return { kind, contrast, size_px, ...inMm };
  });
}

/** Each limit as it looks on the first good frame. */
export async function paintLimits(
  frames: FrameSet,
  model: Model,
  limits: DetectionLimit[],
): Promise<(Frame | undefined)[]> {
  const pictures: (Frame | undefined)[] = [];
  for await (const site of sitesIn(frames, [0], model, 1, seededRandom(1))) {
    limits.forEach(({ kind, contrast, size_px }, index) => {
      if (size_px === null) return;
      site.painted((frame) => {
        KINDS[kind].paint(frame, { ...site, contrast, angleDeg: 30, seed: 1 }, size_px);
        pictures[index] = crop(
          frame,
          grownBox({ ...site, width: 0, height: 0 }, Math.max(MIN_PICTURE_PX / 2, 0.75 * size_px), frame),
        );
      });
    });
  }
  return pictures;
}
