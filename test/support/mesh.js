import { between, normal, seededRandom } from '#dist/simulator/random.js';
import { greyFrame } from './frames.js';

/**
 * Dark wires that cross, at another angle for each seed. `flaw` may change how far a place lies from a wire,
 * and gets that distance and the place.
 */
export function mesh(seed, { width = 256, height = 192, pitchPx = 26, flaw = (distance) => distance } = {}) {
  const random = seededRandom(seed);
  const angle = Math.PI * random();
  const wires = [angle, angle + 1.2].map((own) => [Math.cos(own), Math.sin(own), pitchPx * random()]);
  const light = between(random, 150, 170);
  const noise = Float32Array.from({ length: 4099 }, () => 2 * normal(random));
  return greyFrame(width, height, (x, y) => {
    let distance = Infinity;
    for (const [cos, sin, phase] of wires) {
      const turns = (x * cos + y * sin + phase) / pitchPx;
      distance = Math.min(distance, Math.abs(turns - Math.round(turns)) * pitchPx);
    }
    const cover = Math.min(Math.max((pitchPx / 8 - flaw(distance, x, y)) / 2 + 0.5, 0), 1);
    return light * (1 - 0.6 * cover) + noise[Math.floor(4099 * random())];
  });
}
