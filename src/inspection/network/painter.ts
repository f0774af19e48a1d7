/* Paints defects on crops of good material, as faint as the network can still find them. */
import { between, logBetween, type Random } from '../../simulator/random.js';
import { KINDS } from './kinds.js';
import { CROP_PX as IMPORTED_CROP_PX, Shape } from './shapes.js';

/** A copy, since the compiler folds a constant of its own module into the loops, and not an imported one. */
const CROP_PX = IMPORTED_CROP_PX;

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

export class Painter {
  readonly #shape: Shape;
  readonly #change = new Float32Array(CROP_PX * CROP_PX);
  /** The same for each pixel that the shape lists. */
  readonly #steps = new Float32Array(CROP_PX * CROP_PX);
  readonly #scratchRows = new Float32Array(CROP_PX * (CROP_PX + 2));
  /** How often a defect is blurred to be as soft as the material. Were it sharper, the network would learn only that. */
  #blurPasses = 0;
  /** The standard deviation of the crop's contrast. */
  #spread = 0;
  /** The contrast at which the sensor might clip. */
  #white = 0;
  /** A kind's `strength` scales its contrast, and the faintest change that is painted. */
  readonly #kinds = KINDS.map((kind) => ({ ...kind, strength: 1 }));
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
    this.#measure(crop, grain);
    this.#chooseKind();
    this.#severity = Infinity;
    const { strength } = this.#kind;
    const canvas = {
      random: this.random,
      shape: this.#shape,
      material: crop,
      spread: this.#spread,
      strength,
    };
    const faintest = MIN_CHANGE * strength * this.#spread;
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const fill = this.#kind.draw(canvas);
      const { count } = this.#shape;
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

  #measure(material: Float32Array, grain: number): void {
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
}
