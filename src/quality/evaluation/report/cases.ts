import { basename } from 'node:path';
import sharp from 'sharp';
import type { Depth } from '../../../imaging/depth.js';
import { dataUrl } from '../../../imaging/files/preview.js';
import { readImage } from '../../../imaging/files/read.js';
import type { Frame } from '../../../imaging/frame.js';
import { drawOverlay } from '../../../imaging/overlay.js';
import type { Inspector } from '../../../inspection/inspector.js';
import { isMisjudged, rank, readTruth, type ScoredImage } from '../evaluate.js';
import type { Mask } from '../../../imaging/files/mask.js';
import { formatScore } from '../summary.js';

const CASES_SHOWN = 6;
const LONGEST_SIDE_PX = 720;
/** A strip of web gets the page's whole width. */
const STRIP = { aspect: 4, longestSidePx: 2160 };
export const TRUTH_COLOUR = [57, 255, 20];

/** Draws a line just outside each defect, so that even a thin crack stays visible. */
export function outlineTruth({ pixels }: Frame, { width, height, defective }: Mask, linePx: number): void {
  for (let at = defective.indexOf(1); at >= 0; at = defective.indexOf(1, at + 1)) {
    if ([-width, -1, 1, width].every((offset) => defective[at + offset])) continue;
    const [x, y] = [at % width, Math.floor(at / width)];
    for (let row = Math.max(y - linePx, 0); row <= Math.min(y + linePx, height - 1); row++) {
      for (let column = Math.max(x - linePx, 0); column <= Math.min(x + linePx, width - 1); column++) {
        if (!defective[row * width + column]) pixels.set(TRUTH_COLOUR, 3 * (row * width + column));
      }
    }
  }
}

async function jpegUrl({ width, height, channels, pixels }: Frame, sidePx: number): Promise<string> {
  const bytes = await sharp(pixels, { raw: { width, height, channels } })
    .resize(sidePx, sidePx, { fit: 'inside', withoutEnlargement: true })
    .jpeg({ quality: 85, chromaSubsampling: '4:4:4' })
    .toBuffer();
  return dataUrl('jpeg', bytes);
}

async function illustrate(image: ScoredImage, inspector: Inspector, bits?: number | Depth) {
  const frame = await readImage(image.path, bits);
  const inspection = inspector.inspect(frame);
  // Against the threshold, the heat map of an image that passed would be blank.
  const threshold = Math.min(inspection.threshold, inspection.score ?? Infinity);
  const overlay = drawOverlay(frame, { ...inspection, threshold });
  const strip = frame.width > STRIP.aspect * frame.height;
  const sidePx = strip ? STRIP.longestSidePx : LONGEST_SIDE_PX;
  // The evaluation has already named each mask that is missing or damaged.
  const truth = await readTruth(image, frame).catch(() => null);
  if (truth) outlineTruth(overlay, truth, Math.ceil((2.5 * Math.max(frame.width, frame.height)) / sidePx));
  const [right, wrong] = image.defective ? ['caught', 'escaped'] : ['passed', 'false reject'];
  return {
    name: `${image.label}/${basename(image.path)}`,
    misjudged: isMisjudged(image),
    outcome: isMisjudged(image) ? wrong : right,
    score: image.score === null ? 'none' : formatScore(image.score),
    reason: ['ok', 'defect'].includes(image.reason) ? '' : image.reason.replaceAll('_', ' '),
    strip,
    picture: await jpegUrl(drawOverlay(frame, { ...inspection, map: null, defects: [] }), sidePx),
    heatMap: await jpegUrl(overlay, sidePx),
  };
}

/** Inspects the few images that are shown again, so that the evaluation need keep no maps. */
export async function galleries(images: ScoredImage[], inspector: Inspector, bits?: number | Depth) {
  const readable = images.filter((image) => image.reason !== 'unreadable');
  const worstFirst = (defective: boolean) =>
    readable
      .filter((image) => image.defective === defective)
      .sort(
        (a, b) =>
          Number(isMisjudged(b)) - Number(isMisjudged(a)) || (defective ? 1 : -1) * (rank(a) - rank(b)),
      );
  const defective = worstFirst(true);
  const caught = defective.slice(CASES_SHOWN).filter((image) => !isMisjudged(image));
  const middle = Math.max(Math.floor(caught.length / 2) - 1, 0);
  const groups = [
    {
      title: 'Hardest defects',
      note: 'The defective images with the lowest scores.',
      shown: defective.slice(0, CASES_SHOWN),
    },
    {
      title: 'Hardest good images',
      note: 'The good images with the highest scores.',
      shown: worstFirst(false).slice(0, CASES_SHOWN),
    },
    {
      title: 'Typical catches',
      note: 'From the middle of the other caught defects, by score.',
      shown: caught.slice(middle, middle + 3),
    },
  ];
  const result = [];
  for (const { title, note, shown } of groups) {
    const cases = [];
    for (const image of shown) cases.push(await illustrate(image, inspector, bits));
    if (cases.length > 0) result.push({ title, note, cases });
  }
  return result;
}
