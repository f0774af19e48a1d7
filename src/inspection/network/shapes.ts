/* The outlines of the defects that a network learns from. Sizes are in the pixels that the network sees. */
import { NoiseRows } from '../../simulator/noise.js';
import { between, logBetween, normal, seededRandom, type Random } from '../../simulator/random.js';

export const CROP_PX = 64;
const NOISE_PX = 128;
const NOISE_CELLS_PX = [1.5, 2.2, 3.3, 5, 7.5, 11, 17];

let noiseFields: Float32Array[] | undefined;

function makeNoise(cellPx: number): Float32Array {
  const side = NOISE_PX + CROP_PX;
  const rows = new NoiseRows(side, cellPx, cellPx, seededRandom(Math.round(10 * cellPx)));
  const field = new Float32Array(side * side);
  for (let y = 0; y < side; y++) field.set(rows.next(), y * side);
  // That gives a deviation of about 1.
  return field.map((value) => 2.3 * value);
}

/** Smooth noise over a crop. */
export class Noise {
  readonly #field: Float32Array;
  readonly #first: number;

  constructor(cellPx: number, random: Random) {
    noiseFields ??= NOISE_CELLS_PX.map(makeNoise);
    this.#field = noiseFields.at(NOISE_CELLS_PX.findIndex((px) => 1.2 * px >= cellPx)) as Float32Array;
    this.#first = Math.floor(NOISE_PX * random()) * (NOISE_PX + CROP_PX) + Math.floor(NOISE_PX * random());
  }

  at(x: number, y: number): number {
    return this.#field[this.#first + y * (NOISE_PX + CROP_PX) + x];
  }
}

/** How much of each pixel of a crop a defect covers, from 0 to 1. */
export class Shape {
  readonly alpha = new Float32Array(CROP_PX * CROP_PX);
  /** The first `count` are the pixels that it touches. */
  readonly pixels = new Int32Array(CROP_PX * CROP_PX);
  count = 0;

  constructor(private readonly random: Random) {}

  /** A line that wanders: straight at a `roughness` of 0, and jagged at 0.6. */
  line(lengthPx: number, widthPx: number, roughness: number, edgePx: number): void {
    const { random } = this;
    this.#clear();
    const isSquare = roughness < 0.05 && random() < 0.6;
    const heading = isSquare
      ? (Math.PI / 2) * Math.floor(2 * random()) + 0.03 * normal(random)
      : Math.PI * random();
    const middle = this.#place();
    const [strength, unevenness] = [new Noise(logBetween(random, 2, 10), random), between(random, 0, 0.5)];
    for (const start of [heading, heading + Math.PI]) {
      let { x, y } = middle;
      let [course, angle, radiusPx] = [start, start, widthPx / 2];
      for (let step = 0; step < lengthPx / 2; step++) {
        if (step % 2 === 0) {
          course += 0.25 * roughness * normal(random);
          angle = course + roughness * normal(random);
          radiusPx = (widthPx / 2) * Math.exp(0.5 * roughness * normal(random));
        }
        if (!(x >= 0 && x < CROP_PX && y >= 0 && y < CROP_PX)) break;
        this.#dab(x, y, radiusPx, edgePx, Math.max(1 + unevenness * strength.at(x | 0, y | 0), 0.1));
        x += Math.cos(angle);
        y += Math.sin(angle);
      }
    }
  }

  /** An oval with a ragged rim, which fades over `edgePx`. */
  lump(radiusPx: number, elongation: number, edgePx: number): void {
    const { random } = this;
    this.#clear();
    const centre = this.#place();
    const angle = Math.PI * random();
    const [cos, sin] = [Math.cos(angle) / radiusPx, Math.sin(angle) / radiusPx];
    const [rim, raggedness] = [
      new Noise(radiusPx * between(random, 0.4, 1), random),
      between(random, 0, 0.35),
    ];
    const reachPx = elongation * (radiusPx * (1 + 1.5 * raggedness) + edgePx / 2) + 1;
    const steepness = radiusPx / edgePx;
    const [left, right] = [Math.max(Math.ceil(centre.x - reachPx), 0), Math.min(centre.x + reachPx, CROP_PX)];
    for (let y = Math.max(Math.ceil(centre.y - reachPx), 0); y < Math.min(centre.y + reachPx, CROP_PX); y++) {
      for (let x = left; x < right; x++) {
        const along = ((x - centre.x) * cos + (y - centre.y) * sin) / elongation;
        const across = (y - centre.y) * cos - (x - centre.x) * sin;
        const distance = Math.sqrt(along * along + across * across) + raggedness * rim.at(x, y);
        this.#raise(y * CROP_PX + x, Math.min((1 - distance) * steepness + 0.5, 1));
      }
    }
  }

  #place() {
    return { x: CROP_PX * between(this.random, 0.15, 0.85), y: CROP_PX * between(this.random, 0.15, 0.85) };
  }

  /** A line under a pixel wide is not thinner in the picture, but fainter. */
  #dab(centreX: number, centreY: number, radiusPx: number, edgePx: number, strength: number): void {
    const reachPx = Math.max(radiusPx, 0.5) + 0.6 * edgePx;
    const peak = strength * Math.min(1.4 * radiusPx, 1);
    const [left, right] = [Math.max(Math.ceil(centreX - reachPx), 0), Math.min(centreX + reachPx, CROP_PX)];
    for (let y = Math.max(Math.ceil(centreY - reachPx), 0); y < Math.min(centreY + reachPx, CROP_PX); y++) {
      for (let x = left; x < right; x++) {
        const distance = Math.sqrt((x - centreX) * (x - centreX) + (y - centreY) * (y - centreY));
        this.#raise(y * CROP_PX + x, peak * Math.min((reachPx - distance) / edgePx, 1));
      }
    }
  }

  #raise(pixel: number, alpha: number): void {
    if (!(alpha > 0.01 && alpha > this.alpha[pixel])) return;
    if (this.alpha[pixel] === 0) this.pixels[this.count++] = pixel;
    this.alpha[pixel] = alpha;
  }

  #clear(): void {
    while (this.count > 0) this.alpha[this.pixels[--this.count]] = 0;
  }
}
