import { NoiseRows, type Texture } from './noise.js';
import { between, type Random } from './random.js';

/** From the first to crystallise to the last: feldspar, quartz, and flecks of mica. */
const MINERALS = [
  { pixelsPerGrain: 170, radiusPx: [4, 9], grey: [145, 195] },
  { pixelsPerGrain: 150, radiusPx: [2, 5.5], grey: [105, 150] },
  { pixelsPerGrain: 150, radiusPx: [1, 3.2], grey: [50, 100] },
];
const MARGIN_PX = 10;

/** Scatters sheared, ragged grains, each lying over those before it. */
function scatterGrains(width: number, height: number, random: Random): Uint8Array {
  const slab = new Uint8Array(width * height).fill(160);
  const area = (width + 2 * MARGIN_PX) * (height + 2 * MARGIN_PX);
  for (const { pixelsPerGrain, radiusPx, grey } of MINERALS) {
    for (let grain = 0; grain < area / pixelsPerGrain; grain++) {
      const centreX = between(random, -MARGIN_PX, width + MARGIN_PX);
      const centreY = between(random, -MARGIN_PX, height + MARGIN_PX);
      const radiusX = between(random, radiusPx[0], radiusPx[1]);
      const radiusY = between(random, radiusPx[0], radiusPx[1]);
      const shear = between(random, -0.7, 0.7);
      const level = between(random, grey[0], grey[1]) | 0;
      const bottom = Math.min(height, centreY + radiusY);
      for (let y = Math.max(0, Math.ceil(centreY - radiusY)); y < bottom; y++) {
        const half = radiusX * (1.2 - (0.8 * Math.abs(y - centreY)) / radiusY);
        const middle = centreX + shear * (y - centreY) + 1.5 * random();
        const right = Math.min(width, middle + half) | 0;
        for (let x = Math.max(0, middle - half) | 0; x < right; x++) slab[y * width + x] = level;
      }
    }
  }
  return slab;
}

/** Polished grey granite, its grains softened as by a lens. */
export const granite: Texture = (width, height, random) => {
  const stride = width + 1;
  const slab = scatterGrains(stride, height + 1, random);
  const clouding = new NoiseRows(width, 2.6, 2.4, random);
  return (row, y) => {
    const cloud = clouding.next();
    let left = slab[y * stride] + slab[(y + 1) * stride];
    for (let x = 0, at = y * stride + 1; x < width; x++, at++) {
      const right = slab[at] + slab[at + stride];
      row[x] = 0.25 * (left + right) + 10 * cloud[x];
      left = right;
    }
  };
};
