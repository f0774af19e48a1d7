import { whiteLevel, type Box, type Frame } from '../imaging/frame.js';
import { smoothLine } from './noise.js';
import { seededRandom } from './random.js';

interface Blemish {
  /** The centre. */
  x: number;
  y: number;
  /** From -1, which turns the material black, to 1, which turns it white. */
  contrast?: number;
}

export interface Crack extends Blemish {
  /** Clockwise from the x axis. */
  angleDeg: number;
  lengthPx: number;
  widthPx: number;
  /** Chooses how the crack wanders. */
  seed?: number;
}

export interface Spot extends Blemish {
  radiusPx: number;
}

export interface Stain extends Spot {
  /** Chooses the outline. */
  seed?: number;
}

/** Draws a jagged line that tapers at both ends, and returns the box around it. */
export function paintCrack(frame: Frame, crack: Crack): Box {
  const { angleDeg, lengthPx, widthPx, seed = 0 } = crack;
  const random = seededRandom(seed);
  const bends = smoothLine(new Float32Array(Math.ceil(lengthPx) + 1), 37, random);
  const jags = smoothLine(new Float32Array(bends.length), 6, random);
  const cos = Math.cos((angleDeg * Math.PI) / 180);
  const sin = Math.sin((angleDeg * Math.PI) / 180);
  return paint(frame, { contrast: -0.75, ...crack }, lengthPx / 2 + widthPx + 5, (dx, dy) => {
    const along = Math.round(dx * cos + dy * sin + lengthPx / 2);
    if (along < 0 || along > lengthPx) return 0;
    const across = dy * cos - dx * sin - 3.5 * bends[along] - 1.2 * jags[along];
    const taper = Math.min(1, 0.3 + (6 * Math.min(along, lengthPx - along)) / lengthPx);
    return (widthPx * taper) / 2 + 0.5 - Math.abs(across);
  });
}

/** Draws a round spot with a sharp edge, such as a hole or a drop, and returns the box around it. */
export function paintSpot(frame: Frame, spot: Spot): Box {
  const cover = (dx: number, dy: number) => (spot.radiusPx - Math.hypot(dx, dy)) / 1.5 + 0.5;
  return paint(frame, { contrast: -0.8, ...spot }, spot.radiusPx + 1, cover);
}

/** Draws an uneven blot through which the texture still shows, and returns the box around it. */
export function paintStain(frame: Frame, stain: Stain): Box {
  const random = seededRandom(stain.seed ?? 0);
  const lobes = [2, 3, 5].map((count) => ({ count, phase: 2 * Math.PI * random() }));
  return paint(frame, { contrast: -0.5, ...stain }, 1.4 * stain.radiusPx, (dx, dy) => {
    const angle = Math.atan2(dy, dx);
    const edge = lobes.reduce(
      (sum, { count, phase }) => sum + (0.3 * Math.sin(count * angle + phase)) / count,
      1,
    );
    return 5 * (edge - Math.hypot(dx, dy) / stain.radiusPx);
  });
}

/** Darkens a round area that fades out with no edge. At `radiusPx`, about a third of the contrast is left. */
export function paintShadow(frame: Frame, shadow: Required<Spot>): Box {
  return paint(frame, shadow, 2 * shadow.radiusPx, (dx, dy) =>
    Math.exp(-(dx * dx + dy * dy) / shadow.radiusPx ** 2),
  );
}

/** Draws a band across or down the whole frame, which reaches `radiusPx` to each side. */
export function paintBand(frame: Frame, band: Required<Spot> & { across: boolean }): Box {
  const cover = (dx: number, dy: number) => (band.radiusPx - Math.abs(band.across ? dy : dx)) / 12 + 0.5;
  return paint(frame, band, Math.max(frame.width, frame.height), cover);
}

/** Replaces the texture in a square by the square's mean colour. */
export function wipeTexture({ width, height, channels, pixels }: Frame, { x, y, radiusPx }: Spot): void {
  const span = (centre: number, size: number) => [
    Math.max(0, Math.round(centre - radiusPx)),
    Math.min(size, Math.round(centre + radiusPx)),
  ];
  const [left, right] = span(x, width);
  const [top, bottom] = span(y, height);
  for (let channel = 0; channel < channels; channel++) {
    const forEachSample = (visit: (at: number) => unknown) => {
      for (let row = top; row < bottom; row++) {
        for (let column = left; column < right; column++) visit((row * width + column) * channels + channel);
      }
    };
    let sum = 0;
    forEachSample((at) => (sum += pixels[at]));
    forEachSample((at) => (pixels[at] = Math.round(sum / (right - left) / (bottom - top))));
  }
}

/** Replaces the texture in a disc by that which lies `dx` and `dy` away, so that a pattern falls out of step. */
export function shiftTexture(
  { width, height, channels, pixels }: Frame,
  spot: Spot,
  dx: number,
  dy: number,
): void {
  const { x, y, radiusPx } = spot;
  const moves: [to: number, value: number][] = [];
  const inside = (column: number, row: number) => column >= 0 && column < width && row >= 0 && row < height;
  for (let row = Math.ceil(y - radiusPx); row <= y + radiusPx; row++) {
    for (let column = Math.ceil(x - radiusPx); column <= x + radiusPx; column++) {
      if (
        Math.hypot(column - x, row - y) > radiusPx ||
        !inside(column, row) ||
        !inside(column + dx, row + dy)
      )
        continue;
      for (let at = (row * width + column) * channels, end = at + channels; at < end; at++)
        moves.push([at, pixels[at + (dy * width + dx) * channels]]);
    }
  }
  for (const [to, value] of moves) pixels[to] = value;
}

/** Multiplies the red, green and blue of a colour frame. */
export function tint(frame: Frame, gains: number[]): void {
  const { pixels } = frame;
  const white = whiteLevel(frame);
  for (let at = 0; at < pixels.length; at++)
    pixels[at] = Math.min(white, Math.round(pixels[at] * gains[at % 3]));
}

/** `cover` says how much of the mark lies on a pixel, given its offset from the centre: 0 none, 1 all. */
function paint(
  frame: Frame,
  mark: Required<Blemish>,
  reachPx: number,
  cover: (dx: number, dy: number) => number,
): Box {
  const { width, height, channels, pixels } = frame;
  const target = mark.contrast < 0 ? 0 : whiteLevel(frame);
  let [left, top, right, bottom] = [width, height, -1, -1];
  for (let y = Math.max(0, Math.floor(mark.y - reachPx)); y < height && y <= mark.y + reachPx; y++) {
    for (let x = Math.max(0, Math.floor(mark.x - reachPx)); x < width && x <= mark.x + reachPx; x++) {
      const opacity = Math.min(1, cover(x - mark.x, y - mark.y)) * Math.abs(mark.contrast);
      if (opacity <= 0) continue;
      const first = (y * width + x) * channels;
      for (let at = first; at < first + channels; at++)
        pixels[at] += Math.round((target - pixels[at]) * opacity);
      [left, top, right, bottom] = [Math.min(left, x), Math.min(top, y), Math.max(right, x), y];
    }
  }
  if (right < 0)
    throw new Error(`A defect at ${mark.x}, ${mark.y} leaves no mark on a ${width}x${height} frame.`);
  return { x: left, y: top, width: right - left + 1, height: bottom - top + 1 };
}
