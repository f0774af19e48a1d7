import { crop, whiteLevel, type Box, type FrameSize } from '../../imaging/frame.js';
import { peakOfFeature, shapeOver } from '../../imaging/grid.js';
import { BLOCK_PX } from '../extractor.js';
import { MIN_PATCH_PX, steadyLevel } from '../frame-checks/light.js';
import type { FrameStatistics } from '../frame-checks/statistics.js';
import type { Measurement } from '../model.js';
import { drawArea, drawnMask, hideBoxes } from '../roi/area.js';
import { learnArea } from '../roi/learn-area.js';
import { materialSpansPx } from '../roi/material.js';
import { OUTLINE_FAULTS } from '../roi/outline.js';
import { RULES } from '../rules.js';
import { mean, median, quantile, spread } from '../statistics/summary.js';
import type { TrainingOptions } from './options.js';
import { PixelMoments } from './pixel-moments.js';
import { learnSensor } from './sensor.js';
import { ShadingEstimate } from './shading.js';
import type { TrainingSet } from './training-set.js';

/** Roughness at a lag of four pixels that rounding and compression alone can give. */
const BLANK_ROUGHNESS = Math.log(0.009);
const COARSE_LAGS = [6, 7];
const NOTCH = OUTLINE_FAULTS.indexOf('notch');
const MAX_NOTCH_SCATTER_PX = 12;
const MIN_FILLED = 0.85;
const PATCH_FRAMES = 16;
/** In grey levels, from one frame to another. */
const MAX_PATCH_CHANGE = 8;
export const FEATURELESS = 'The training images are featureless: check the lens cap, focus and light.';

async function readSensor(set: TrainingSet, minSidePx: number) {
  const seen = { moments: null as PixelMoments | null, coloured: false, hasGrey: false };
  await set.read('Reading', set.all, (frame, index) => {
    const { width, height, channels, pixels } = frame;
    if (Math.min(width, height) < minSidePx) {
      throw new Error(
        `${set.frames.names[index]} is ${width}x${height}; each side needs at least ${minSidePx} pixels.`,
      );
    }
    if (index === 0) seen.moments = new PixelMoments(width, height);
    if (seen.moments?.width === width && seen.moments.height === height) seen.moments.add(frame);
    else seen.moments = null;
    seen.hasGrey ||= channels === 1;
    seen.coloured ||= channels === 3 && pixels.some((value, i) => i % 3 > 0 && value !== pixels[i - 1]);
  });
  return seen;
}

/** The user's area, less the reference patch. */
function areaOf({ area, reference }: TrainingOptions, frameSize: FrameSize | null): Measurement['area'] {
  if (!frameSize || !(area ?? reference)) return {};
  const drawn = drawArea(area ?? [{ x: 0, y: 0, ...frameSize }], frameSize);
  if (!reference) return { drawn };
  const { x, y, width, height } = reference;
  if (x + width > frameSize.width || y + height > frameSize.height)
    throw new Error(`The reference patch reaches outside the ${frameSize.width}x${frameSize.height} frame.`);
  if (Math.min(width, height) < MIN_PATCH_PX)
    throw new Error(`The reference patch needs sides of at least ${MIN_PATCH_PX} pixels.`);
  const { values } = hideBoxes(shapeOver(frameSize, BLOCK_PX), drawnMask({ drawn }, frameSize), [reference]);
  if (!values.includes(1)) throw new Error('The reference patch covers all of the inspected area.');
  return { drawn: Buffer.from(values).toString('base64'), patch: reference };
}

/** A patch looks the same in every frame, but for the light and the noise. Material that passes over it does not. */
async function showsMaterial(set: TrainingSet, patch: Box): Promise<boolean> {
  const changes: number[] = [];
  let last: Float32Array | undefined;
  await set.read('Checking the reference patch', spread(set.all, PATCH_FRAMES), (frame) => {
    const { pixels } = crop(frame, patch);
    const level = mean(pixels);
    const relative = Float32Array.from(pixels, (value) => value / level);
    const before = last?.length === relative.length ? last : undefined;
    if (before)
      changes.push(
        ((255 * level) / whiteLevel(frame)) * mean(relative.map((value, at) => Math.abs(value - before[at]))),
      );
    last = relative;
  });
  return quantile(changes, 0.75) > MAX_PATCH_CHANGE;
}

async function measureLight(set: TrainingSet, preprocessing: Measurement) {
  const shading = new ShadingEstimate();
  const roughness: number[] = [];
  const levels: FrameStatistics[] = [];
  const spans: number[][] = [];
  const outlines: { notchPx: number; filled: number }[] = [];
  await set.scan('Measuring the light', preprocessing, set.all, (scan) => {
    const { blocks, mask, material, statistics } = scan;
    if (scan.extent.blocks === 0) return;
    shading.add(blocks, mask);
    levels.push(statistics);
    roughness.push(Math.max(...COARSE_LAGS.map((lag) => statistics.signature[lag])));
    if (!material) return;
    const [across, down] = materialSpansPx(material);
    spans.push([across, down]);
    const filled = Math.min(across / blocks.columns, down / blocks.rows) / blocks.cellPx;
    outlines.push({ notchPx: peakOfFeature(scan.grid('outline'), NOTCH), filled });
  });
  return { shading, roughness, levels, spans, outlines };
}

/**
 * Whether the dark or bright rim is the material's own. It then fills the frame, and in each frame its own dark or
 * bright patches join the rim and look like other notches. Following that edge would leave them uninspected.
 */
function isOwnRim({ outlines }: Awaited<ReturnType<typeof measureLight>>): boolean {
  const notchesPx = outlines.map(({ notchPx }) => notchPx);
  const isRagged = quantile(notchesPx, 0.75) - quantile(notchesPx, 0.25) > MAX_NOTCH_SCATTER_PX;
  return isRagged && median(outlines.map(({ filled }) => filled)) > MIN_FILLED;
}

/** Learns what belongs to the station and not to the texture: sensor, light and where the material lies. */
export async function learnPreprocessing(
  set: TrainingSet,
  minSidePx: number,
  options: TrainingOptions,
): Promise<Measurement & { frameSize: FrameSize | null; mayShowBelt: boolean }> {
  const { moments, coloured, hasGrey } = await readSensor(set, minSidePx);
  const frameSize = moments && { width: moments.width, height: moments.height };
  if (!moments && (options.dark ?? options.flat ?? options.area ?? options.reference)) {
    throw new Error(
      'Dark frames, flat frames, a drawn area and a reference patch need good images that are all of one size.',
    );
  }
  const correction: Measurement['correction'] = {
    lightSigmaPx: 32,
    lightFloor: 0.25,
    colour: coloured && !hasGrey,
  };
  if (moments) correction.sensor = await learnSensor(moments, options);
  const area = areaOf(options, frameSize);
  const preprocessing = { correction, channels: [], rules: RULES, area, frameSize };
  const mayShowBelt = options.findEdge !== false && (await learnArea(set, preprocessing, options.empty));

  let light = await measureLight(set, preprocessing);
  if (area.background && isOwnRim(light)) {
    delete area.background;
    light = await measureLight(set, preprocessing);
  }
  const { shading, roughness, spans } = light;
  if (median(roughness) < BLANK_ROUGHNESS) throw new Error(FEATURELESS);
  // Images of different sizes are crops, whose shading does not line up.
  if (frameSize && !options.flat) correction.shading = shading.nodes();
  const { background } = area;
  for (const axis of background ? [0, 1] : []) {
    if (background?.sides[2 * axis] && background.sides[2 * axis + 1])
      background.spansPx[axis] = median(spans.map((span) => span[axis]));
  }
  area.referenceLevel = steadyLevel(light.levels);
  if (area.patch && (area.referenceLevel === undefined || (await showsMaterial(set, area.patch))))
    throw new Error(
      'The reference patch does not show the light. It must be neither black nor white, and no material may cover it.',
    );
  return { ...preprocessing, mayShowBelt };
}
