import type { SurfaceKind } from '../contract/verdict.js';
import { boxAround, crop, grownBox, type Box, type Frame } from '../imaging/frame.js';
import { median } from '../inspection/statistics/summary.js';
import type { Suspect } from './dirt.js';
import { hullOf, lengthOf, widthOf, type Patch, type Span } from './geometry.js';

/** The first and the last so many sightings are kept. */
const KEPT_AT_EACH_END = 24;
const RECENT_SIGHTINGS = 8;
/** A box this near to the end of the view may be cut off by it. */
const CUT_PX = 4;
const PICTURE_MARGIN_PX = 32;
/** Spots that join into something this many times as long as wide are a crack. */
const CRACK_ELONGATION = 4;

/** One frame's place on the web. */
export interface View extends Span {
  /** Of the web's left edge, or of the picture's if that is not in view. */
  edgePx: number;
}

/** All that one frame shows of one defect, in the web's coordinates. */
export interface Sighting extends Extent {
  view: View;
  box: Box;
}

/** Its `left` and `right` count from the web's edge. */
export type Extent = Patch & { kind: SurfaceKind; score: number };

const shows = ({ from, to }: Span, px: number) => px > from + CUT_PX && px < to - CUT_PX;
export const showsWhole = (view: Span, { from, to }: Span) => shows(view, from) && shows(view, to);
const spread = (values: number[]) => Math.max(...values) - Math.min(...values);
const merit = (sighting: Sighting) => sighting.score * (showsWhole(sighting.view, sighting) ? 2 : 1);

/** One defect, through all the frames that show it. */
export class Track {
  /** Set once the line has been told of it. */
  id: number | undefined;
  hull: Patch;
  /** The hull, but only as wide as of late: a long defect drifts sideways under a camera that is slightly turned. */
  head: Patch;
  frames = 0;
  score = 0;
  picture: Frame | undefined;
  #sightings: Sighting[] = [];
  #best: Sighting | undefined;

  /** `suspect` stays set for as long as every sighting is that same possible speck of dirt. */
  constructor(
    first: Sighting,
    public suspect: Suspect | undefined,
  ) {
    this.hull = this.head = first;
    this.add(first, suspect);
  }

  add(piece: Sighting, suspect: Suspect | undefined): void {
    if (suspect !== this.suspect) this.suspect = undefined;
    const sightings = this.#sightings;
    const index = sightings.findLastIndex(({ view }) => view === piece.view);
    if (index >= 0) {
      const other = sightings[index];
      sightings[index] = {
        ...(other.score > piece.score ? other : piece),
        ...hullOf(other, piece),
        box: boxAround(other.box, piece.box),
      };
    } else {
      this.frames++;
      if (sightings.push(piece) > 2 * KEPT_AT_EACH_END) sightings.splice(KEPT_AT_EACH_END, 1);
    }
    this.score = Math.max(this.score, piece.score);
    this.hull = hullOf(this.hull, piece);
    this.head = {
      ...sightings.slice(-RECENT_SIGHTINGS).reduce<Patch>(hullOf, piece),
      from: this.hull.from,
      to: this.hull.to,
    };
  }

  absorb(other: Track): void {
    for (const sighting of other.#sightings) this.add(sighting, other.suspect);
    this.frames = Math.max(this.frames, other.frames);
    this.score = Math.max(this.score, other.score);
    this.hull = hullOf(this.hull, other.hull);
    if (other.#best && (!this.#best || merit(other.#best) > merit(this.#best))) {
      this.#best = other.#best;
      this.picture = other.picture;
    }
  }

  /** Takes its picture from this frame, if that is the best so far. */
  photograph(frame: Frame, view: View): void {
    const sighting = this.#sightings.findLast((one) => one.view === view);
    if (!sighting || (this.#best && merit(sighting) <= merit(this.#best))) return;
    this.#best = sighting;
    this.picture = crop(frame, grownBox(sighting.box, PICTURE_MARGIN_PX, frame));
  }

  /** Each edge is the median of the frames that could see it, so that one smeared box changes nothing. */
  measure(): Extent {
    const { hull, score } = this;
    const edge = (side: 'from' | 'to') => {
      const able = this.#sightings
        .filter(({ view }) => shows(view, hull[side]))
        .map((sighting) => sighting[side]);
      return able.length > 0 ? median(able) : hull[side];
    };
    const span = { from: edge('from'), to: edge('to') };
    const patch = {
      ...(lengthOf(span) > 0 ? span : { from: hull.from, to: hull.to }),
      ...this.#measureAcross(),
    };
    const sides = [lengthOf(patch), widthOf(patch)];
    const { kind } = this.#best ?? this.#sightings[0];
    const isLong = Math.max(...sides) >= CRACK_ELONGATION * Math.min(...sides);
    return { ...patch, score, kind: kind === 'spot' && isLong ? 'crack' : kind };
  }

  #measureAcross(): Pick<Patch, 'left' | 'right'> {
    const all = this.#sightings;
    const whole = all.filter(({ view }) => showsWhole(view, this.hull));
    const side = (some: Sighting[], name: 'left' | 'right') =>
      some.map((sighting) => sighting[name] - sighting.view.edgePx);
    if (whole.length > 0) return { left: median(side(whole, 'left')), right: median(side(whole, 'right')) };
    if (lengthOf(this.hull) < lengthOf(all[0].view))
      return { left: Math.min(...side(all, 'left')), right: Math.max(...side(all, 'right')) };
    // Wander moves a straight defect in the picture, and a turned camera moves it on the web. A slant does both.
    const onWeb = all.map(({ left, right }) => (left + right) / 2);
    const inPicture = onWeb.map((centre, index) => centre - all[index].view.edgePx);
    const halfPx = (median(all.map(widthOf)) + Math.min(spread(onWeb), spread(inPicture))) / 2;
    const centre = Math.min(...inPicture) + spread(inPicture) / 2;
    return { left: centre - halfPx, right: centre + halfPx };
  }
}
