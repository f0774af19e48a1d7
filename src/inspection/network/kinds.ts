/* The kinds of defect that a network learns from. What is painted decides what it finds. */
import { between, logBetween, normal, pick, type Random } from '../../simulator/random.js';
import { CROP_PX, Noise, type Shape } from './shapes.js';

/** Gives the contrast that a defect has at a pixel, from what the material had and how much of it is covered. */
type Fill = (contrast: number, alpha: number, x: number, y: number) => number;

export interface Canvas {
  random: Random;
  /** A kind draws its outline here. */
  shape: Shape;
  /** The crop's contrast, and its standard deviation. */
  material: Float32Array;
  spread: number;
  /** A factor on the defect's contrast. */
  strength: number;
}

const blend =
  (other: (x: number, y: number, contrast: number) => number): Fill =>
  (contrast, alpha, x, y) =>
    contrast + Math.min(alpha, 1) * (other(x, y, contrast) - contrast);

/** Between pixels, and mirrored at the borders. */
function sample(values: Float32Array, atX: number, atY: number): number {
  const last = CROP_PX - 1.001;
  const x = last - Math.abs((Math.abs(atX) % (2 * last)) - last);
  const y = last - Math.abs((Math.abs(atY) % (2 * last)) - last);
  const at = (y | 0) * CROP_PX + (x | 0);
  const above = values[at] + (x - (x | 0)) * (values[at + 1] - values[at]);
  const below = values[at + CROP_PX] + (x - (x | 0)) * (values[at + CROP_PX + 1] - values[at + CROP_PX]);
  return above + (y - (y | 0)) * (below - above);
}

function edgePx(canvas: Canvas): number {
  return logBetween(canvas.random, 1.3, 2);
}

function scratch(canvas: Canvas): Fill {
  const { random } = canvas;
  const [lengthPx, widthPx] = [logBetween(random, 12, 100), logBetween(random, 0.5, 3.5)];
  canvas.shape.line(lengthPx, widthPx, pick(random, [0.01, 0.15, 0.35, 0.6]), edgePx(canvas));
  if (canvas.shape.count > 150 && random() < 0.2) return retexture(canvas);
  return shade(canvas, 1.2 + 7 / Math.sqrt(Math.min(lengthPx, 40) * widthPx));
}

function crack(canvas: Canvas): Fill {
  const { random } = canvas;
  canvas.shape.line(
    logBetween(random, 28, 180),
    logBetween(random, 0.8, 5),
    logBetween(random, 0.08, 0.7),
    edgePx(canvas),
  );
  const depth = Math.min(Math.max(canvas.strength * canvas.spread * logBetween(random, 1.5, 5), 0.06), 1.5);
  return (contrast, alpha) => (1 + contrast) * Math.exp(-depth * alpha) - 1;
}

function spot(canvas: Canvas): Fill {
  const { random } = canvas;
  const radiusPx = logBetween(random, 0.9, 4.5);
  canvas.shape.lump(
    radiusPx,
    logBetween(random, 1, 2.5),
    Math.max(radiusPx / logBetween(random, 1.2, 8), edgePx(canvas)),
  );
  return shade(canvas, 1.5 + 4.5 / radiusPx);
}

function patch(canvas: Canvas): Fill {
  const { random } = canvas;
  const radiusPx = logBetween(random, 4, 18);
  canvas.shape.lump(radiusPx, logBetween(random, 1, 2.5), radiusPx / logBetween(random, 1.2, 8));
  return random() < 0.55 ? retexture(canvas) : shade(canvas, 1.5 + 4.5 / radiusPx);
}

function sharpLump(canvas: Canvas): void {
  const { random } = canvas;
  canvas.shape.lump(logBetween(random, 3.5, 18), logBetween(random, 1, 3), edgePx(canvas));
}

function foreignBody(canvas: Canvas): Fill {
  const { random } = canvas;
  sharpLump(canvas);
  const level = canvas.spread * pick(random, [-1, 1]) * between(random, 0.8, 3);
  const roughness = canvas.spread * logBetween(random, 0.2, 1.2);
  const noise = new Noise(logBetween(random, 1.2, 5), random);
  return blend((x, y) => level + roughness * noise.at(x, y));
}

/** A piece of the material itself, turned and magnified. */
function misplaced(canvas: Canvas): Fill {
  const { random } = canvas;
  sharpLump(canvas);
  const [angle, scale] = [2 * Math.PI * random(), 1 / logBetween(random, 1.5, 5)];
  const [cos, sin] = [scale * Math.cos(angle), scale * Math.sin(angle)];
  const [left, top] = [CROP_PX * random(), CROP_PX * random()];
  return blend((x, y) => sample(canvas.material, left + x * cos + y * sin, top + y * cos - x * sin));
}

/** The material's own dark or bright, spread over the other: a clogged opening, or a missing thread. */
function filledIn(canvas: Canvas): Fill {
  const { random } = canvas;
  sharpLump(canvas);
  const sign = pick(random, [-1, 1]);
  const level = canvas.spread * between(random, 0.3, 1.3);
  return blend((_, __, contrast) => sign * Math.max(sign * contrast, level + 0.15 * sign * contrast));
}

/** Darker or brighter, by at least about `spreads`. */
function shade(canvas: Canvas, spreads: number): Fill {
  const { random } = canvas;
  const strength = Math.max(canvas.strength * canvas.spread * spreads, 0.05) * logBetween(random, 0.9, 4);
  const depth = Math.min(strength, 1.6) * (random() < 0.7 ? -1 : 0.8);
  const smoothing = between(random, 0, 0.9);
  return (contrast, alpha) =>
    (1 + contrast * (1 - smoothing * Math.min(alpha, 1))) * Math.exp(depth * alpha) - 1;
}

/** Its texture is wiped, strengthened, replaced or warped. */
function retexture(canvas: Canvas): Fill {
  const { random } = canvas;
  const choice = random();
  if (choice < 0.5) {
    const gain = choice < 0.25 ? between(random, 0, 0.3) : between(random, 2, 3.5);
    return blend((_, __, contrast) => gain * contrast);
  }
  const cellPx = choice < 0.75 ? logBetween(random, 1.2, 6) : logBetween(random, 5, 14);
  const [one, other] = [new Noise(cellPx, random), new Noise(cellPx, random)];
  const roughness = canvas.spread * between(random, 1, 2.5);
  if (choice < 0.75) return blend((x, y) => roughness * one.at(x, y));
  const gain = Math.exp(canvas.spread * normal(random));
  return blend(
    (x, y) => gain * (1 + sample(canvas.material, x + 2.5 * one.at(x, y), y + 2.5 * other.at(x, y))) - 1,
  );
}

/** Each with its share of all. */
export const KINDS: { share: number; draw: (canvas: Canvas) => Fill }[] = [
  { share: 22, draw: scratch },
  { share: 20, draw: crack },
  { share: 15, draw: spot },
  { share: 13, draw: patch },
  { share: 15, draw: foreignBody },
  { share: 13, draw: misplaced },
  { share: 5, draw: filledIn },
];
