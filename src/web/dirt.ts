import { grownBox, type Box, type FrameSize } from '../imaging/frame.js';
import { lengthOf, shifted, widthOf, type Patch } from './geometry.js';
import type { DirtOrder } from './viewer.js';

const MIN_FRAMES = 4;
const MIN_TRAVEL_PX = 48;
const MIN_PLAY_PX = 8;
/** A streak along the web keeps its place in the picture too, and must never be hidden. */
const MAX_ELONGATION = 2.5;
const MAX_VIEW_FRACTION = 1 / 3;
const MAX_SPECKS = 8;
const MARGIN_PX = 8;
/** Whether hidden dirt is still there is checked this often. */
const RECHECK_FRAMES = 30;

/** A defect as one picture shows it. */
export interface Blot {
  box: Box;
  patch: Patch;
}

/** A blot that may be dirt. It is `material` once it has moved or gone. */
export interface Suspect extends Blot {
  is: 'open' | 'dirt' | 'material';
  sincePx: number;
  frames: number;
}

function isAtSamePlace(one: Patch, other: Patch): boolean {
  const playPx = Math.max(MIN_PLAY_PX, lengthOf(one) / 4, widthOf(one) / 4);
  return (
    Math.hypot(one.from + one.to - other.from - other.to, one.left + one.right - other.left - other.right) /
      2 <=
    playPx
  );
}

const overlaps = (one: Box, other: Box) =>
  one.x < other.x + other.width &&
  other.x < one.x + one.width &&
  one.y < other.y + other.height &&
  other.y < one.y + one.height;

/** Finds what stays in the picture while the web moves. */
export class DirtWatch {
  #suspects: Suspect[] = [];
  #lastBlots: Blot[] = [];
  #lastPx = 0;
  /** The lens may have been cleaned before a restart, so the first frame is checked. */
  #frames = RECHECK_FRAMES - 1;

  /** `specks` are left out of the inspection. */
  constructor(public specks: Box[] = []) {}

  /** For the next frame. Now and then it is also inspected with nothing hidden. */
  order(): DirtOrder {
    const { specks } = this;
    return { specks, isRecheckDue: specks.length > 0 && ++this.#frames % RECHECK_FRAMES === 0 };
  }

  rechecked(defects: Box[]): void {
    this.specks = this.specks.filter((speck) => defects.some((defect) => overlaps(speck, defect)));
  }

  /** Gives the suspect that each blot is, if it is one. */
  observe(blots: Blot[], alongPx: number, frame: FrameSize, viewPx: number): (Suspect | undefined)[] {
    const stepPx = alongPx - this.#lastPx;
    this.#lastPx = alongPx;
    const earlier = this.#suspects;
    // A roller's mark can come at the same place in each frame, but it also moves on with the web.
    const moves = (from: Patch, to: Patch) =>
      !isAtSamePlace(from, to) && isAtSamePlace(shifted(from, -stepPx, 0), to);
    const unmoved = earlier.filter(({ patch }) => !blots.some((blot) => moves(patch, blot.patch)));
    const found = blots.map((blot): Suspect | undefined => {
      const { patch } = blot;
      const isSpeck =
        lengthOf(patch) <= MAX_ELONGATION * widthOf(patch) &&
        Math.max(lengthOf(patch), widthOf(patch)) <= MAX_VIEW_FRACTION * viewPx;
      if (!isSpeck || this.#lastBlots.some((last) => moves(last.patch, patch))) return undefined;
      return (
        unmoved.find((suspect) => isAtSamePlace(suspect.patch, patch)) ?? {
          ...blot,
          is: 'open',
          sincePx: alongPx,
          frames: 0,
        }
      );
    });
    this.#lastBlots = blots;
    const current = [...new Set(found)].filter((suspect) => suspect !== undefined);
    for (const suspect of earlier) if (!current.includes(suspect)) suspect.is = 'material';
    for (const suspect of current) {
      const hasStayed =
        Math.abs(alongPx - suspect.sincePx) >= Math.max(MIN_TRAVEL_PX, 2 * lengthOf(suspect.patch));
      if (++suspect.frames < MIN_FRAMES || !hasStayed) continue;
      suspect.is = this.specks.length < MAX_SPECKS ? 'dirt' : 'material';
      if (suspect.is === 'dirt') this.specks = [...this.specks, grownBox(suspect.box, MARGIN_PX, frame)];
    }
    this.#suspects = current.filter(({ is }) => is === 'open');
    return found;
  }
}
