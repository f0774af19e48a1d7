/* What a frame must be before its texture means anything: of the right size, whole, and in colour if that was taught. */
import type { FrameFault } from '../../contract/verdict.js';
import type { Frame, FrameSize } from '../../imaging/frame.js';
import type { Model } from '../model.js';
import { findFlatRuns, hasLostRows } from './lost-rows.js';

const MIN_SIDE_PX = 32;
const SAMPLES = 2000;
/** The eye sees a tint from about here. JPEG and demosaicing give grey material less. */
const VISIBLE_SATURATION = 0.08;

/** How far red and blue lie from green, relative to it: 0 for a grey frame. */
export function saturationOf({ width, height, channels, pixels }: Frame): number {
  if (channels === 1) return 0;
  let [green, difference] = [1, 0];
  for (let at = 0, step = 3 * (Math.ceil((width * height) / SAMPLES) | 1); at < pixels.length; at += step) {
    green += pixels[at + 1];
    difference += Math.abs(pixels[at] - pixels[at + 1]) + Math.abs(pixels[at + 2] - pixels[at + 1]);
  }
  return difference / green;
}

export function hasSize(
  { width, height }: FrameSize,
  { frameSize, frameLimits: { sizes }, channels }: Model,
): boolean {
  if (frameSize) return width === frameSize.width && height === frameSize.height;
  const windowsPx = channels.map(({ windowPx, level }) => (windowPx + 2) << level);
  if (Math.min(width, height) < Math.max(MIN_SIDE_PX, ...windowsPx)) return false;
  if (!sizes) return true;
  return (
    width >= sizes.min.width &&
    width <= sizes.max.width &&
    height >= sizes.min.height &&
    height <= sizes.max.height
  );
}

export function checkForm(frame: Frame, model: Model): FrameFault | null {
  const { flatRows } = model.frameLimits;
  if (!hasSize(frame, model)) return 'wrong_size';
  if (flatRows && hasLostRows(findFlatRuns(frame), flatRows)) return 'corrupt_frame';
  return model.hues && frame.channels === 1 ? 'no_colour' : null;
}

/** For a frame that is neither dark nor blinded, either of which takes the colour out. */
export function checkColour(
  frame: Frame,
  { frameLimits: { colour } }: Model,
): 'no_colour' | 'wrong_material' | null {
  if (colour === 'needed' && saturationOf(frame) === 0) return 'no_colour';
  return colour === 'unexpected' && saturationOf(frame) > VISIBLE_SATURATION ? 'wrong_material' : null;
}
