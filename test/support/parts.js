// Parts on a belt, and patterned cloth. A material is a function from a place to its grey level.
import { between } from '#dist/simulator/random.js';

/** How much of a pixel is covered, at this distance inside an edge. */
const inside = (px) => Math.min(Math.max(px + 0.5, 0), 1);
export const disc = (u, v, radiusPx) => inside(radiusPx - Math.hypot(u, v));
export const rectangle = (u, v, width, height = width) =>
  inside(Math.min(width / 2 - Math.abs(u), height / 2 - Math.abs(v)));
/** What remains of a square whose top left corner has lost a triangle with legs of `legPx`. */
const chipped = (u, v, sidePx, legPx) => inside((sidePx - legPx + u + v) / Math.SQRT2);
const stripe = (px, periodPx) => (px % periodPx < 0.375 * periodPx ? 0.5 : 1);

/** Reads a grey frame between its pixels, mirrored at its borders, with its middle at 0,0 and its mean at `level`. */
export function materialOf({ width, height, pixels }, level = 150) {
  const gain = (level * pixels.length) / pixels.reduce((sum, value) => sum + value, 0);
  const mirrored = (px, last) => last - Math.abs((Math.abs(px + last / 2) % (2 * last)) - last);
  return (u, v) => {
    const [x, y] = [mirrored(u, width - 1.001), mirrored(v, height - 1.001)];
    const along = (at) => pixels[at] + (x % 1) * (pixels[at + 1] - pixels[at]);
    const at = Math.floor(y) * width + Math.floor(x);
    return gain * (along(at) + (y % 1) * (along(at + width) - along(at)));
  };
}

/** A frame with these grey levels, and a sensor's noise. */
export function draw(width, height, random, levelAt) {
  const levels = new Uint8ClampedArray(width * height).map(
    (_, at) => levelAt((at % width) + 0.5, Math.floor(at / width) + 0.5) + between(random, -2, 2),
  );
  return { width, height, channels: 1, pixels: new Uint8Array(levels.buffer) };
}

/**
 * A part at `x` and `y`, turned anticlockwise. `cover` and `shade` take the part's own coordinates: the first is 1 where
 * there is material, and the second is a factor on its level.
 */
export function drawPart({ width, height, x, y, angleDeg = 0, light = 1, ...scene }) {
  const { material, cover, shade = () => 1, belt = () => 25, random } = scene;
  const [cos, sin] = [Math.cos, Math.sin].map((of) => of((angleDeg * Math.PI) / 180));
  return draw(width, height, random, (atX, atY) => {
    const [u, v] = [(atX - x) * cos - (atY - y) * sin, (atX - x) * sin + (atY - y) * cos];
    const share = cover(u, v);
    return light * ((share && share * shade(u, v) * material(u, v)) + (1 - share) * belt(atX, atY));
  });
}

function placed({ random, ...scene }, [width, height], { turnDeg, shiftPx }, part) {
  const [x, y] = [width, height].map((px) => px / 2 + between(random, -shiftPx, shiftPx));
  return drawPart({
    width,
    height,
    x,
    y,
    angleDeg: between(random, -turnDeg, turnDeg),
    random,
    ...part,
    ...scene,
  });
}

function cloth({ material, random }, kind, gainAt, holeX) {
  const holeY = between(random, 60, 196);
  return draw(256, 256, random, (x, y) => {
    const hole = kind === 'hole' ? disc(x - holeX, y - holeY, 15) : 0;
    return (1 - hole) * gainAt(x, y) * material(x - 128, y - 128) + 5 * hole;
  });
}

const tile = (size, turnDeg) => ({
  kinds: ['notch', 'corner', 'narrow'],
  draw: (scene, kind, k = 1) =>
    placed(
      scene,
      size,
      { turnDeg, shiftPx: 12 },
      {
        cover: (u, v) =>
          rectangle(u, v, 240) *
          (kind === 'notch' ? 1 - disc(u - 20, v + 120, 10 * k) : 1) *
          (kind === 'corner' ? chipped(u, v, 240, 12 * k) : 1) *
          (kind === 'narrow' ? inside(120 - 12 * k - u) : 1),
      },
    ),
});

/** Each draws a good picture, or one of its `kinds`. The scene has a `material`, a `random`, and perhaps a `belt`. `k` scales the sizes. */
export const SCENES = {
  tile: tile([320, 320], 4),
  turned: tile([384, 384], 180),
  small: {
    kinds: ['corner', 'spot'],
    draw: ({ belt = () => 25, ...scene }, kind, k = 1) => {
      // A crumb on the belt is no defect of the part.
      const crumb = scene.isTest ? 40 : 0;
      return placed(
        { ...scene, belt: (x, y) => belt(x, y) + crumb * disc(x - 60, y - 60, 4) },
        [640, 480],
        { turnDeg: 3, shiftPx: 40 },
        {
          cover: (u, v) => rectangle(u, v, 96 * k) * (kind === 'corner' ? chipped(u, v, 96 * k, 14) : 1),
          shade: (u, v) => (kind === 'spot' ? 1 - 0.5 * disc(u - 10, v + 8, 6) : 1),
        },
      );
    },
  },
  drilled: {
    kinds: ['spot', 'undrilled'],
    draw: (scene, kind, k = 1) =>
      placed(
        scene,
        [320, 320],
        { turnDeg: 4, shiftPx: 12 },
        {
          cover: (u, v) =>
            rectangle(u, v, 220) *
            (1 - disc(u + 60, v, 14 * k)) *
            (kind === 'undrilled' ? 1 : 1 - disc(u - 60, v, 14 * k)),
          shade: (u, v) => (kind === 'spot' ? 1 - 0.3 * disc(u, v - 55, 7) : 1),
        },
      ),
  },
  bore: {
    kinds: ['scratch'],
    draw: (scene, kind, k = 1) =>
      placed(
        scene,
        [240, 240],
        { turnDeg: 0, shiftPx: 3 },
        {
          cover: (u, v) => 1 - disc(u, v, 70 * k),
          shade: (u, v) =>
            kind === 'scratch' && Math.abs(u) < 100 ? 1 + 0.7 * inside(3 - Math.abs(v + 102 - u / 20)) : 1,
        },
      ),
  },
  band: {
    kinds: ['hole'],
    draw: (scene, kind, k = 1) => cloth(scene, kind, (x) => (x < 70 * k ? 0.5 : 1), 35),
  },
  stripes: {
    kinds: ['hole'],
    draw(scene, kind, k = 1) {
      const [periodPx, phase] = [64 * k, between(scene.random, 0, 64 * k)];
      return cloth(scene, kind, (x) => stripe(x + phase, periodPx), 2.2 * periodPx - phase);
    },
  },
  checks: {
    kinds: ['hole'],
    draw(scene, kind, k = 1) {
      const [periodPx, across, down] = [
        64 * k,
        between(scene.random, 0, 64 * k),
        between(scene.random, 0, 64 * k),
      ];
      const gainAt = (x, y) => stripe(x + across, periodPx) * (0.3 + 0.7 * stripe(y + down, periodPx));
      return cloth(scene, kind, gainAt, 2.2 * periodPx - across);
    },
  },
};
