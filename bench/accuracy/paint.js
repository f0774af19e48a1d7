// Glaring defects on real images. They have other shapes than those that training paints.
import sharp from 'sharp';

const clamp = (value) => Math.max(0, Math.min(1, value));
const black = () => 8;
const white = () => 250;
const times = (gain) => (value) => value * gain;
const disc =
  ({ cx, cy }, radiusPx) =>
  (x, y) =>
    clamp(radiusPx + 0.5 - Math.hypot(x - cx, y - cy));

/** A line through the place, which `wanderPx` bends sideways. */
function line({ cx, cy, shortPx, random }, widthPx, wanderPx) {
  const angle = [0, Math.PI / 2, random() * Math.PI][Math.floor(random() * 3)];
  const halfPx = Math.min(70, shortPx / 3);
  const phase = 6 * random();
  return (x, y) => {
    const along = (x - cx) * Math.cos(angle) + (y - cy) * Math.sin(angle);
    const across =
      (y - cy) * Math.cos(angle) - (x - cx) * Math.sin(angle) - wanderPx * Math.sin(along / 14 + phase);
    return Math.abs(along) > halfPx ? 0 : clamp(widthPx / 2 + 0.5 - Math.abs(across));
  };
}

function specks({ width, height, random }) {
  const cover = new Uint8Array(width * height);
  const inner = (size) => Math.floor((0.2 + 0.6 * random()) * size);
  for (let count = 0; count < 150; count++) {
    const at = inner(height) * width + inner(width);
    for (const step of [0, 1, width, width + 1]) cover[at + step] = 1;
  }
  return (x, y) => cover[y * width + x];
}

/** Each kind gives [cover(x, y), newValue(value, channel, index)], or nothing where it would not be glaring. */
export const KINDS = {
  hole: (site) => site.level > 60 && [disc(site, 12), black],
  blob: (site) => site.level < 170 && [disc(site, 12), white],
  crack: (site) => site.level > 60 && [line(site, 3, 3), black],
  scratch: (site) => site.level < 150 && [line(site, 1, 0), white],
  stain: ({ cx, cy, shortPx }) => [
    (x, y) => Math.exp(-((Math.hypot(x - cx, y - cy) / Math.min(140, shortPx / 3)) ** 2)),
    times(0.5),
  ],
  band: ({ height, cy }) => [(_, y) => clamp((height / 6 - Math.abs(y - cy)) / 16 + 0.5), times(0.65)],
  wiped: ({ grain, height, blurred, random }) =>
    grain > 4 && [
      (_, y) => clamp((y - height / 2) / 8),
      (_value, _channel, index) => blurred[index] + 2 * random() - 1,
    ],
  specks: (site) => site.level > 60 && [specks(site), black],
  corner: ({ level, margin }) => level < 170 && !margin && [(x, y) => clamp(48 - x - y), white],
  blue: ({ channels, height }) =>
    channels === 3 && [
      (_, y) => Number(y > height / 2),
      (value, channel) => value * [0.5, 0.9, 1.6][channel],
    ],
  redder: ({ channels }) =>
    channels === 3 && [() => 1, (value, channel) => value * [1.15, 0.88, 0.88][channel]],
  split({ margin, cx, random }) {
    const halfPx = 4 + 12 * random();
    return margin && [(x) => clamp(halfPx - Math.abs(x - cx)), (_, channel) => margin[channel]];
  },
};

/** A place near the middle of an 8-bit frame, and what the material is like there. */
export async function siteIn(frame, random) {
  const { width, height, channels, pixels } = frame;
  const blurred = await sharp(pixels, { raw: frame })
    .blur(12)
    .toColourspace(channels === 1 ? 'b-w' : 'srgb')
    .raw()
    .toBuffer();
  const [cx, cy] = [width, height].map((side) => Math.round(side * (0.42 + 0.16 * random())));
  const at = (x, y) => (y * width + x) * channels;
  const level = blurred[at(cx, cy) + (channels >> 1)];
  let grain = 0;
  for (let x = cx - 20; x < cx + 20; x++) grain += Math.abs(pixels[at(x, cy)] - blurred[at(x, cy)]) / 40;
  // A conveyor or margin is far from the material's level along the whole height.
  const side = [2, width - 3].find((x) =>
    [0.1, 0.5, 0.9].every((y) => Math.abs(pixels[at(x, Math.floor(y * height))] - level) > 0.6 * level),
  );
  const margin = side && [...pixels.subarray(at(side, cy), at(side, cy) + channels)];
  return { ...frame, blurred, cx, cy, level, grain, margin, shortPx: Math.min(width, height), random };
}

export function painted(frame, [cover, newValue]) {
  const { width, height, channels } = frame;
  const pixels = Uint8ClampedArray.from(frame.pixels);
  for (let y = 0, index = 0; y < height; y++) {
    for (let x = 0; x < width; x++, index += channels) {
      const opacity = cover(x, y);
      for (let channel = 0; opacity > 0 && channel < channels; channel++) {
        const value = pixels[index + channel];
        pixels[index + channel] += opacity * (newValue(value, channel, index + channel) - value);
      }
    }
  }
  return { ...frame, pixels: new Uint8Array(pixels.buffer) };
}
