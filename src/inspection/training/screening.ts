/* Sorts out what is no picture of good material at all, before anything is learnt from it. */
import { hash } from 'node:crypto';
import { levelStep, LIKELY_BITS, type Depth } from '../../imaging/depth.js';
import { lumaAt, whiteLevel, type Frame, type FrameSet, type FrameSize } from '../../imaging/frame.js';
import { readAhead } from '../../platform/read-ahead.js';
import { saturationOf } from '../frame-checks/form.js';
import { findFlatRuns, hasLostRows, learnFlatRows, type FlatRun } from '../frame-checks/lost-rows.js';
import type { Model } from '../model.js';
import { median, quantile } from '../statistics/summary.js';
import { NearCopies, sketchOf, type Sketch } from './near-copies.js';
import type { Reporter } from './training-set.js';

/** Where this fraction of the frames agree in size or colour, the others are strays. */
const MAJORITY = 0.8;
/** Among mixed sizes, a stray's side lies this factor outside those of most, and a new frame's may lie the next. */
const STRAY_SIZE_FACTOR = 2;
const SIZE_MARGIN = 1.25;
const SAMPLES = 4000;
/** A frame is blank if a smaller fraction of its pixels is neither black nor white, or differs from one nearby. */
const MIN_DETAIL_FRACTION = 0.004;
/** A mask has fewer grey pixels than this fraction, from compression, and fewer than it has black or white ones. */
const MAX_MASK_GREYS = 0.02;
/** A black and white picture with more edges than this is a texture, and no mask. */
const MAX_MASK_DETAIL = 0.2;
const [BLACK_LEVEL, WHITE_LEVEL] = [20, 250];
const DETAIL_PX = 4;
const MIN_DETAIL_RATIO = 0.008;
/** Nearly grey material may give a JPEG with no colour at all. */
const CLEAR_SATURATION = 0.02;

type Distinct = FrameSet & { places: number[] };

interface Facts extends FrameSize {
  place: number;
  digest: string;
  channels: Frame['channels'];
  isBlank: boolean;
  saturation: number;
  flatRuns: FlatRun[];
  /** Undefined for 8 bits. */
  levelStep: number | undefined;
  sketch: Sketch;
}

/** Also a mask: black, with a white patch. */
function isBlank(frame: Frame): boolean {
  const { width, height, channels, pixels } = frame;
  const scale = 255 / whiteLevel(frame);
  let [samples, lit, unclipped, detailed] = [0, 0, 0, 0];
  const reach = DETAIL_PX * (width + 1);
  for (
    let at = 0, step = Math.ceil((width * height) / SAMPLES) | 1;
    at < width * height - reach;
    at += step, samples++
  ) {
    const level = lumaAt(pixels, channels, at);
    const sideways = (at % width) + DETAIL_PX < width ? DETAIL_PX : -DETAIL_PX;
    const across = Math.abs(level - lumaAt(pixels, channels, at + sideways));
    const down = Math.abs(level - lumaAt(pixels, channels, at + DETAIL_PX * width));
    if (level * scale > BLACK_LEVEL) lit++;
    if (level * scale < WHITE_LEVEL) unclipped++;
    if (Math.max(across, down) > Math.max(1, MIN_DETAIL_RATIO * level)) detailed++;
  }
  const greys = lit + unclipped - samples;
  return (
    Math.min(lit, unclipped, detailed) < MIN_DETAIL_FRACTION * samples ||
    (greys < Math.min(MAX_MASK_GREYS * samples, lit / 2, unclipped / 2) &&
      detailed < MAX_MASK_DETAIL * samples)
  );
}

function factsOf(frame: Frame, place: number): Facts {
  const { width, height, channels, pixels } = frame;
  return {
    ...{ place, width, height, channels },
    digest: hash('sha1', pixels),
    isBlank: isBlank(frame),
    saturation: saturationOf(frame),
    flatRuns: findFlatRuns(frame),
    levelStep: pixels instanceof Uint16Array ? levelStep(pixels) : undefined,
    sketch: sketchOf(frame),
  };
}

/** Gives a function that says why one of these frames does not belong among them, if it does not. */
function strayTest(frames: Facts[]): (frame: Facts) => string | undefined {
  const isMost = (test: (frame: Facts) => boolean) => frames.filter(test).length >= MAJORITY * frames.length;
  const sides = (['width', 'height'] as const).map((side) => {
    const values = frames.map((frame) => frame[side]);
    const [low, high] = [
      quantile(values, 0.1) / STRAY_SIZE_FACTOR,
      quantile(values, 0.9) * STRAY_SIZE_FACTOR,
    ];
    return { side, usual: median(values), low, high };
  });
  const hasUsualSize = (frame: Facts) => sides.every(({ side, usual }) => frame[side] === usual);
  const fits = isMost(hasUsualSize)
    ? hasUsualSize
    : (frame: Facts) => sides.every(({ side, low, high }) => frame[side] >= low && frame[side] <= high);
  const isClearlyColoured = isMost(({ saturation }) => saturation > CLEAR_SATURATION);
  const isColoured = isMost(({ saturation }) => saturation > 0);
  const flatRows = learnFlatRows(frames.map(({ flatRuns }) => flatRuns));
  return (frame) => {
    if (!fits(frame)) return 'wrong_size';
    if ((isColoured && frame.channels === 1) || (isClearlyColoured && frame.saturation === 0))
      return 'no_colour';
    return hasLostRows(frame.flatRuns, flatRows) ? 'corrupt_frame' : undefined;
  };
}

/** The frames that are offered for training, and which of them are left out. */
export class Screening {
  /** By digest, so that a frame's copies go with it. */
  readonly #reasons = new Map<string, string>();
  /** One of each digest, in an order that their pixels decide. So the order of recording matters only where neighbours overlap. */
  readonly #unique: Facts[];
  /** The distinct frames before any was left out for looking defective. */
  offered: FrameSet = { names: [], read: (index) => this.frames.read(index) };
  readonly #copies: NearCopies;
  #distinct: Distinct | undefined;

  private constructor(
    private readonly frames: FrameSet,
    private readonly facts: Facts[],
  ) {
    const firsts = new Map(facts.toReversed().map((one) => [one.digest, one]));
    this.#unique = [...firsts.values()].sort((a, b) => (a.digest < b.digest ? -1 : 1));
    for (const { digest, isBlank } of this.#unique) if (isBlank) this.#reasons.set(digest, 'blank');
    for (const name of new Set(frames.classes ?? [undefined])) {
      const members = this.#remaining().filter(({ place }) => frames.classes?.[place] === name);
      const whyStray = members.length > 0 ? strayTest(members) : () => undefined;
      for (const member of members) {
        const reason = whyStray(member);
        if (reason) this.#reasons.set(member.digest, reason);
      }
    }
    this.#copies = new NearCopies((place) => frames.read(place));
  }

  static async of(frames: FrameSet, report?: Reporter): Promise<Screening> {
    const facts: Facts[] = [];
    for await (const [place, frame] of readAhead(frames.names.keys(), (at) => frames.read(at))) {
      facts.push(factsOf(frame, place));
      await report?.('Looking for copies', place + 1, frames.names.length);
    }
    const screening = new Screening(frames, facts);
    screening.offered = await screening.distinct();
    return screening;
  }

  /** In the given order. */
  get leftOut(): { name: string; reason: string }[] {
    return this.facts.flatMap(({ digest, place }) => {
      const reason = this.#reasons.get(digest);
      return reason ? [{ name: this.frames.names[place], reason }] : [];
    });
  }

  leaveOut(place: number, reason: string): void {
    this.#reasons.set(this.facts[place].digest, reason);
    this.#distinct = undefined;
  }

  /** Those that remain, without copies and near copies. `places` has the index that each was given at. */
  async distinct(): Promise<Distinct> {
    return (this.#distinct ??= await this.#findDistinct());
  }

  async #findDistinct(): Promise<Distinct> {
    const { frames } = this;
    const places = await this.#copies.without(this.#remaining());
    const { names, classes } = frames;
    return {
      places,
      names: places.map((place) => names[place]),
      classes: classes && places.map((place) => classes[place]),
      read: (index) => frames.read(places[index]),
    };
  }

  /** What a new frame must have in common with those at these places. */
  formLimits(
    places: number[],
    isOneSize: boolean,
  ): Pick<Model['frameLimits'], 'sizes' | 'flatRows' | 'colour'> {
    const kept = places.map((place) => this.facts[place]);
    const size = (pick: (...sides: number[]) => number, factor: number) => ({
      width: Math.round(factor * pick(...kept.map(({ width }) => width))),
      height: Math.round(factor * pick(...kept.map(({ height }) => height))),
    });
    const isGrey = !isOneSize && kept.every(({ saturation }) => saturation === 0);
    return {
      sizes: isOneSize
        ? undefined
        : { min: size(Math.min, 1 / SIZE_MARGIN), max: size(Math.max, SIZE_MARGIN) },
      flatRows: learnFlatRows(kept.map(({ flatRuns }) => flatRuns)),
      colour: kept.every(({ saturation }) => saturation > CLEAR_SATURATION)
        ? 'needed'
        : isGrey
          ? 'unexpected'
          : undefined,
    };
  }

  /** Better said before the training than after it. */
  async checkSizes(others: FrameSet): Promise<void> {
    const sizes = new Set(this.#remaining().map(({ width, height }) => `${width}x${height}`));
    for await (const [index, { width, height }] of readAhead(others.names.keys(), (at) => others.read(at))) {
      if (sizes.size === 1 && !sizes.has(`${width}x${height}`))
        throw new Error(
          `${others.names[index]} does not have the size of the good images: it is ${width}x${height}, and they are ${[...sizes].join()}.`,
        );
    }
  }

  depth(places: number[]): Depth {
    const steps = places.flatMap((place) => this.facts[place].levelStep ?? []);
    // After 8-bit frames, a 16-bit file is another form of the picture, and not the same camera in the dark.
    if (steps.length === 0) return { fileBits: LIKELY_BITS[0] };
    const bits = 16 - Math.floor(Math.log2(Math.min(...steps)));
    return LIKELY_BITS.includes(bits) ? { sampleBits: bits } : {};
  }

  #remaining(): Facts[] {
    return this.#unique.filter(({ digest }) => !this.#reasons.has(digest));
  }
}
