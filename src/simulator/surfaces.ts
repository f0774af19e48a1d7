import type { Frame } from '../imaging/frame.js';
import { granite } from './granite.js';
import { seededRandom } from './random.js';
import { weave } from './weave.js';
import { wood } from './wood.js';

export { paintCrack, paintSpot, paintStain } from './defects.js';

const textures = { weave, granite, wood };

export type Material = keyof typeof textures;
export const MATERIALS = Object.keys(textures) as Material[];

export interface SurfaceOptions {
  material: Material;
  width: number;
  height: number;
  /** An integer. Each gives another, independent piece of the same material. */
  seed: number;
  /** The fraction of the light that is lost in the corners: 0.4 leaves 60%. */
  vignetting?: number;
  /** A factor on the light; 1 is well exposed. */
  exposure?: number;
}

/** Scales the sum of two random bytes to a standard deviation of two grey levels. */
const NOISE_SCALE = 2 / 104.5;

/** Takes an 8-bit grey picture of good material, through a lens and a noisy sensor. */
export function renderSurface(options: SurfaceOptions): Frame {
  const { material, width, height, seed, vignetting = 0, exposure = 1 } = options;
  const random = seededRandom(seed);
  const paintRow = textures[material](width, height, random);
  const lossPerPx2 = (exposure * vignetting) / ((width / 2) ** 2 + (height / 2) ** 2);
  const columnLoss = Float32Array.from({ length: width }, (_, x) => lossPerPx2 * (x + 0.5 - width / 2) ** 2);
  const pixels = new Uint8Array(width * height);
  const row = new Float32Array(width);
  for (let y = 0; y < height; y++) {
    paintRow(row, y);
    const light = exposure - lossPerPx2 * (y + 0.5 - height / 2) ** 2;
    expose(pixels.subarray(y * width), row, light, columnLoss, (random() * 2 ** 32) | 1);
  }
  return { width, height, channels: 1, pixels };
}

function expose(
  pixels: Uint8Array,
  row: Float32Array,
  light: number,
  loss: Float32Array,
  bits: number,
): void {
  for (let x = 0; x < row.length; x++) {
    bits ^= bits << 13;
    bits ^= bits >>> 17;
    bits ^= bits << 5;
    const noise = ((bits & 255) + (bits >>> 24) - 255) * NOISE_SCALE;
    const level = (row[x] * (light - loss[x]) + noise + 0.5) | 0;
    pixels[x] = level < 0 ? 0 : level > 255 ? 255 : level;
  }
}
