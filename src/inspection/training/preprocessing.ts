import type { FrameSize } from '../../imaging/frame.js';
import { peakOfFeature } from '../../imaging/grid.js';
import type { Measurement } from '../model.js';
import { drawArea } from '../roi/area.js';
import { BackgroundEstimate } from '../roi/learn-background.js';
import { materialSpansPx } from '../roi/material.js';
import { OUTLINE_FAULTS } from '../roi/outline.js';
import { RULES } from '../rules.js';
import { median, quantile } from '../statistics/summary.js';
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

async function learnBackground(set: TrainingSet, preprocessing: Measurement): Promise<void> {
  const estimate = new BackgroundEstimate();
  await set.scan('Finding the edge', preprocessing, set.all, ({ blocks, mask }) =>
    estimate.add(blocks, mask),
  );
  preprocessing.area.background = estimate.result();
}

async function measureLight(set: TrainingSet, preprocessing: Measurement) {
  const shading = new ShadingEstimate();
  const roughness: number[] = [];
  const spans: number[][] = [];
  const outlines: { notchPx: number; filled: number }[] = [];
  await set.scan('Measuring the light', preprocessing, set.all, (scan) => {
    const { blocks, mask, material, statistics } = scan;
    shading.add(blocks, mask);
    roughness.push(Math.max(...COARSE_LAGS.map((lag) => statistics.signature[lag])));
    if (!material) return;
    const [across, down] = materialSpansPx(material);
    spans.push([across, down]);
    const filled = Math.min(across / blocks.columns, down / blocks.rows) / blocks.cellPx;
    outlines.push({ notchPx: peakOfFeature(scan.grid('outline'), NOTCH), filled });
  });
  return { shading, roughness, spans, outlines };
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
): Promise<Measurement & { frameSize: FrameSize | null }> {
  const { moments, coloured, hasGrey } = await readSensor(set, minSidePx);
  const frameSize = moments && { width: moments.width, height: moments.height };
  if (!moments && (options.dark ?? options.flat ?? options.area)) {
    throw new Error('Dark frames, flat frames and a drawn area need good images that are all of one size.');
  }
  const correction: Measurement['correction'] = {
    lightSigmaPx: 32,
    lightFloor: 0.25,
    colour: coloured && !hasGrey,
  };
  if (moments) correction.sensor = await learnSensor(moments, options);
  const area: Measurement['area'] =
    frameSize && options.area ? { drawn: drawArea(options.area, frameSize) } : {};
  const preprocessing = { correction, channels: [], rules: RULES, area, frameSize };
  if (options.findEdge !== false) await learnBackground(set, preprocessing);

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
  return preprocessing;
}
