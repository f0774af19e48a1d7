import { NoiseRows, smoothLine, type Texture } from './noise.js';
import { between } from './random.js';

const THREAD_PITCH_PX = 7.3;
/** Steps of the tile to one thread. The tile holds two threads each way, after which a plain weave repeats. */
const STEPS = 32;
const TILE = 2 * STEPS;

/** How much of the warp thread shows at each point of the tile. The weft is the same, turned and shifted. */
function threadLight(across: number, along: number): number {
  const roundness = Math.sin((Math.PI * (across % STEPS)) / STEPS) ** 0.8;
  const rise = Math.sin((Math.PI * along) / STEPS) * (across < STEPS ? 1 : -1);
  return roundness * (0.68 + 0.32 * rise);
}

const warpTile = new Float32Array(TILE * TILE);
const weftTile = new Float32Array(TILE * TILE);
for (let v = 0; v < TILE; v++) {
  for (let u = 0; u < TILE; u++) {
    const warp = threadLight(u, v);
    const weft = threadLight(v, u + STEPS);
    if (warp > weft) warpTile[v * TILE + u] = warp;
    else weftTile[v * TILE + u] = weft;
  }
}

/** Plain weave: each thread has its own tone, wanders a little, and is spun unevenly. */
export const weave: Texture = (width, height, random) => {
  const scale = STEPS / THREAD_PITCH_PX;
  const threads = (lengthPx: number) => {
    const start = TILE * (1 + random());
    const spacing = smoothLine(new Float32Array(lengthPx), 23, random);
    const place = Int32Array.from(spacing, (shift, at) => start + (at + 0.7 * shift) * scale);
    const tones = Array.from({ length: Math.ceil(lengthPx / THREAD_PITCH_PX) + 6 }, () =>
      between(random, 122, 142),
    );
    const wander = Int32Array.from(smoothLine(spacing, 60, random), (shift) => 0.8 * shift * scale);
    return { place, wander, tone: Float32Array.from(place, (step) => tones[Math.floor(step / STEPS)]) };
  };
  const { place: warpPlace, wander: weftWander, tone: warpTone } = threads(width);
  const { place: weftPlace, wander: warpWander, tone: weftTone } = threads(height);
  const fibres = new NoiseRows(width, 3.1, 2.7, random);

  return (row, y) => {
    const fibre = fibres.next();
    const shift = warpWander[y];
    const place = weftPlace[y];
    const tone = weftTone[y];
    for (let x = 0; x < width; x++) {
      const at = ((place + weftWander[x]) & (TILE - 1)) * TILE + ((warpPlace[x] + shift) & (TILE - 1));
      row[x] = 58 + warpTile[at] * warpTone[x] + weftTile[at] * tone + 9 * fibre[x];
    }
  };
};
