/* Paints defects on crops of good material. What it paints decides what a network finds. */
import { between, logBetween, normal, pick, type Random } from '../../simulator/random.js';
import { CROP_PX as IMPORTED_CROP_PX, Noise, Shape } from './shapes.js';

/** A copy, since the compiler folds a constant of its own module into the loops, and not an imported one. */
const CROP_PX = IMPORTED_CROP_PX;

/** Gives the contrast that a defect has at a pixel, from what the material had and how much of it is covered. */
type Fill = (contrast: number, alpha: number, x: number, y: number) => number;

/** A pixel belongs to a defect above this fraction of its greatest cover. */
const MARKED_FRACTION = 0.35;
/** A change must reach this, as the root of the sum of its squares in spreads, or nothing could tell it from good material. */
const MIN_CHANGE = 12;
/** Of a kind's defects up to this severity, the network is to find the next fraction. */
const FAINT_SEVERITY = 0.7;
const FOUND_FRACTION = 0.75;
const ADAPTATION = 0.02;
const [MIN_STRENGTH, MAX_STRENGTH] = [0.4, 1.7];
/** Second differences at two pixels over those at one, in squares, are 1 for noise, 2 for a sharp edge, and up to 16 with blur. */
const SHARP_RATIO = 2.5;
const RATIO_PER_PASS = 2;
const MAX_PASSES = 4;
const MAX_ATTEMPTS = 6;
const BLUR_REACH_PX = 2;
const BLACK = -1;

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

export class Painter {
  readonly #shape: Shape;
  /** The crop as it was. */
  #material: Float32Array = new Float32Array();
  readonly #change = new Float32Array(CROP_PX * CROP_PX);
  /** The same for each pixel that the shape lists. */
  readonly #steps = new Float32Array(CROP_PX * CROP_PX);
  readonly #scratchRows = new Float32Array(CROP_PX * (CROP_PX + 2));
  /** How often a defect is blurred to be as soft as the material. Were it sharper, the network would learn only that. */
  #blurPasses = 0;
  /** The standard deviation of its contrast. */
  #spread = 0;
  /** The contrast at which the sensor might clip. */
  #white = 0;
  /** A kind's `strength` scales its contrast, and the faintest change that is painted. */
  readonly #kinds = [
    { share: 22, draw: () => this.#scratch() },
    { share: 20, draw: () => this.#crack() },
    { share: 15, draw: () => this.#spot() },
    { share: 13, draw: () => this.#patch() },
    { share: 15, draw: () => this.#foreignBody() },
    { share: 13, draw: () => this.#misplaced() },
    { share: 5, draw: () => this.#filledIn() },
  ].map((kind) => ({ ...kind, strength: 1 }));
  /** Of the last defect. */
  #kind = this.#kinds[0];
  #severity = Infinity;

  constructor(private readonly random: Random) {
    this.#shape = new Shape(random);
  }

  /**
   * Paints one defect on a crop, and calls `mark` for each of its pixels. Gives its severity: the logarithm of how
   * far it exceeds the faintest that is painted.
   */
  paint(crop: Float32Array, grain: number, mark: (pixel: number) => void): number {
    const { alpha, pixels } = this.#shape;
    const [change, steps] = [this.#change, this.#steps];
    this.#material = crop;
    this.#measure(grain);
    this.#chooseKind();
    this.#severity = Infinity;
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const fill = this.#kind.draw();
      const { count } = this.#shape;
      const faintest = MIN_CHANGE * this.#kind.strength * this.#spread;
      let squares = 0;
      for (let index = 0; index < count; index++) {
        const at = pixels[index];
        const painted = fill(crop[at], alpha[at], at % CROP_PX, (at / CROP_PX) | 0);
        const step = Math.min(Math.max(painted, BLACK), this.#white) - crop[at];
        steps[index] = step || 0;
        squares += steps[index] * steps[index];
      }
      if (squares < faintest * faintest) continue;
      const { first, last, greatest } = this.#spreadOut();
      const passes = Math.floor(this.#blurPasses * between(this.random, 0.3, 1.3) + this.random());
      for (let pass = 0; pass < passes; pass++) squares = this.#blurChange(first, last);
      const severity = Math.log(Math.sqrt(squares) / faintest);
      if (!(severity >= 0)) continue;
      for (let at = first; at <= last; at++) {
        if (change[at] === 0) continue;
        crop[at] = Math.max(crop[at] + change[at], BLACK);
        if (alpha[at] > MARKED_FRACTION * greatest && !Number.isNaN(crop[at])) mark(at);
      }
      return (this.#severity = severity);
    }
    return 0;
  }

  /**
   * Hears whether the network found the last defect. Each kind settles at the strength at which most of its faintest
   * are found: fainter ones would teach the network to fire on good material, and stronger ones too little.
   */
  adapt(isFound: boolean): void {
    if (this.#severity > FAINT_SEVERITY) return;
    const strength = this.#kind.strength * Math.exp(ADAPTATION * (FOUND_FRACTION - Number(isFound)));
    this.#kind.strength = Math.min(Math.max(strength, MIN_STRENGTH), MAX_STRENGTH);
  }

  /** Puts the steps in their places. Gives the first and last pixels of the rows that a blur may reach. */
  #spreadOut() {
    const { alpha, pixels, count } = this.#shape;
    let first = alpha.length;
    let last = 0;
    let greatest = 0;
    this.#change.fill(0);
    for (let index = 0; index < count; index++) {
      const at = pixels[index];
      this.#change[at] = this.#steps[index];
      if (at < first) first = at;
      if (at > last) last = at;
      if (alpha[at] > greatest) greatest = alpha[at];
    }
    return {
      first: Math.max(Math.floor(first / CROP_PX) - BLUR_REACH_PX, 0) * CROP_PX,
      last: Math.min(Math.floor(last / CROP_PX) + BLUR_REACH_PX + 1, CROP_PX) * CROP_PX - 1,
      greatest,
    };
  }

  /** By 1 2 1, across and down. Gives the sum of its squares. */
  #blurChange(first: number, last: number): number {
    const change = this.#change;
    const across = this.#scratchRows.fill(0);
    for (let start = first; start < last; start += CROP_PX) {
      let before = change[start];
      let here = before;
      for (let at = start; at < start + CROP_PX; at++) {
        const next = at + 1 < start + CROP_PX ? change[at + 1] : here;
        across[at + CROP_PX] = before + 2 * here + next;
        before = here;
        here = next;
      }
    }
    let squares = 0;
    for (let at = first; at <= last; at++) {
      const value = (across[at] + 2 * across[at + CROP_PX] + across[at + 2 * CROP_PX]) / 16;
      change[at] = value;
      squares += value * value;
    }
    return squares;
  }

  #measure(grain: number): void {
    const material = this.#material;
    let [squares, count, brightest, near, far] = [0, 0, 0, 1e-9, 0];
    for (let at = 2 * CROP_PX; at < material.length - 2 * CROP_PX; at += 13) {
      const contrast = material[at];
      const step = at % 2 ? 1 : CROP_PX;
      const nearBend = material[at - step] + material[at + step] - 2 * contrast;
      const farBend = material[at - 2 * step] + material[at + 2 * step] - 2 * contrast;
      if (Number.isNaN(nearBend + farBend) || (at + 2) % CROP_PX < 4) continue;
      squares += contrast * contrast;
      count++;
      brightest = Math.max(brightest, contrast);
      near += nearBend * nearBend;
      far += farBend * farBend;
    }
    this.#blurPasses = Math.min(Math.max((far / near - SHARP_RATIO) / RATIO_PER_PASS, 0), MAX_PASSES);
    // A rim in the crop must not make every defect gross.
    this.#spread = Math.min(Math.max(Math.sqrt(squares / (count || 1)), 0.6 * grain, 0.01), 1.25 * grain);
    this.#white = Math.max(brightest, logBetween(this.random, 0.5, 3));
  }

  #chooseKind(): void {
    let left = this.random() * this.#kinds.reduce((sum, { share }) => sum + share, 0);
    this.#kind = this.#kinds.find(({ share }) => (left -= share) < 0) ?? this.#kinds[0];
  }

  #edgePx(): number {
    return logBetween(this.random, 1.3, 2);
  }

  #scratch(): Fill {
    const { random } = this;
    const [lengthPx, widthPx] = [logBetween(random, 12, 100), logBetween(random, 0.5, 3.5)];
    this.#shape.line(lengthPx, widthPx, pick(random, [0.01, 0.15, 0.35, 0.6]), this.#edgePx());
    if (this.#shape.count > 150 && random() < 0.2) return this.#retexture();
    return this.#shade(1.2 + 7 / Math.sqrt(Math.min(lengthPx, 40) * widthPx));
  }

  #crack(): Fill {
    const { random } = this;
    this.#shape.line(
      logBetween(random, 28, 180),
      logBetween(random, 0.8, 5),
      logBetween(random, 0.08, 0.7),
      this.#edgePx(),
    );
    const depth = Math.min(
      Math.max(this.#kind.strength * this.#spread * logBetween(random, 1.5, 5), 0.06),
      1.5,
    );
    return (contrast, alpha) => (1 + contrast) * Math.exp(-depth * alpha) - 1;
  }

  #spot(): Fill {
    const { random } = this;
    const radiusPx = logBetween(random, 0.9, 4.5);
    this.#shape.lump(
      radiusPx,
      logBetween(random, 1, 2.5),
      Math.max(radiusPx / logBetween(random, 1.2, 8), this.#edgePx()),
    );
    return this.#shade(1.5 + 4.5 / radiusPx);
  }

  #patch(): Fill {
    const { random } = this;
    const radiusPx = logBetween(random, 4, 18);
    this.#shape.lump(radiusPx, logBetween(random, 1, 2.5), radiusPx / logBetween(random, 1.2, 8));
    return random() < 0.55 ? this.#retexture() : this.#shade(1.5 + 4.5 / radiusPx);
  }

  #sharpLump(): void {
    const { random } = this;
    this.#shape.lump(logBetween(random, 3.5, 18), logBetween(random, 1, 3), this.#edgePx());
  }

  #foreignBody(): Fill {
    const { random } = this;
    this.#sharpLump();
    const level = this.#spread * pick(random, [-1, 1]) * between(random, 0.8, 3);
    const roughness = this.#spread * logBetween(random, 0.2, 1.2);
    const noise = new Noise(logBetween(random, 1.2, 5), random);
    return blend((x, y) => level + roughness * noise.at(x, y));
  }

  /** A piece of the material itself, turned and magnified. */
  #misplaced(): Fill {
    const { random } = this;
    this.#sharpLump();
    const [angle, scale] = [2 * Math.PI * random(), 1 / logBetween(random, 1.5, 5)];
    const [cos, sin] = [scale * Math.cos(angle), scale * Math.sin(angle)];
    const [left, top] = [CROP_PX * random(), CROP_PX * random()];
    return blend((x, y) => sample(this.#material, left + x * cos + y * sin, top + y * cos - x * sin));
  }

  /** The material's own dark or bright, spread over the other: a clogged opening, or a missing thread. */
  #filledIn(): Fill {
    const { random } = this;
    this.#sharpLump();
    const sign = pick(random, [-1, 1]);
    const level = this.#spread * between(random, 0.3, 1.3);
    return blend((_, __, contrast) => sign * Math.max(sign * contrast, level + 0.15 * sign * contrast));
  }

  /** Darker or brighter, by at least about `spreads`. */
  #shade(spreads: number): Fill {
    const { random } = this;
    const strength =
      Math.max(this.#kind.strength * this.#spread * spreads, 0.05) * logBetween(random, 0.9, 4);
    const depth = Math.min(strength, 1.6) * (random() < 0.7 ? -1 : 0.8);
    const smoothing = between(random, 0, 0.9);
    return (contrast, alpha) =>
      (1 + contrast * (1 - smoothing * Math.min(alpha, 1))) * Math.exp(depth * alpha) - 1;
  }

  /** Its texture is wiped, strengthened, replaced or warped. */
  #retexture(): Fill {
    const { random } = this;
    const choice = random();
    if (choice < 0.5) {
      const gain = choice < 0.25 ? between(random, 0, 0.3) : between(random, 2, 3.5);
      return blend((_, __, contrast) => gain * contrast);
    }
    const cellPx = choice < 0.75 ? logBetween(random, 1.2, 6) : logBetween(random, 5, 14);
    const [one, other] = [new Noise(cellPx, random), new Noise(cellPx, random)];
    const roughness = this.#spread * between(random, 1, 2.5);
    if (choice < 0.75) return blend((x, y) => roughness * one.at(x, y));
    const gain = Math.exp(this.#spread * normal(random));
    return blend(
      (x, y) => gain * (1 + sample(this.#material, x + 2.5 * one.at(x, y), y + 2.5 * other.at(x, y))) - 1,
    );
  }
}
