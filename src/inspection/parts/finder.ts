import type { Frame } from '../../imaging/frame.js';
import type { Mask } from '../../imaging/grid.js';
import { mean, median } from '../statistics/summary.js';
import { locate, type Located } from './locate.js';
import type { PartModel } from './model.js';
import { Template } from './template.js';
import { View, type Blob } from './view.js';

/** More than so many things on the belt are not looked at one by one. Those that are fail the frame anyway. */
const MAX_PARTS = 24;
/** A plate's place is told by those of its holes that have this fraction of the largest one's area. */
const MIN_HOLE_FRACTION = 0.1;
/** A part at the border of the view that shows less than this fraction of its area is on its way in or out. */
const WHOLE_FRACTION = 0.9;

export interface FoundPart extends Located {
  /** The fraction of its edge that is not in view. */
  unseen: number;
}

export interface PartsInView {
  template: Template;
  /** The largest first. */
  parts: FoundPart[];
  /** Grey levels, without any correction. */
  level: number;
  beltLevel: number;
}

/** Where the parts roughly are: at each blob of material, or at the holes of a plate that fills the view. */
export function anchorsIn(view: View, hasOutline: boolean, minAreaPx: number): Blob[] {
  const blobs = view.blobs('material').filter(({ areaPx }) => areaPx >= minAreaPx);
  if (hasOutline || blobs.length === 0) return blobs.slice(0, MAX_PARTS);
  const all = view.blobs('belt');
  const holes = all.filter(({ areaPx }) => areaPx >= MIN_HOLE_FRACTION * all[0].areaPx);
  if (holes.length === 0) return blobs.slice(0, 1);
  const areaPx = holes.reduce((sum, hole) => sum + hole.areaPx, 0);
  const centre = (axis: 'x' | 'y') => holes.reduce((sum, hole) => sum + hole[axis] * hole.areaPx, 0) / areaPx;
  return [{ ...holes[0], x: centre('x'), y: centre('y'), isCut: true }];
}

export class PartFinder {
  readonly template: Template;

  constructor(private readonly model: PartModel) {
    this.template = new Template(model);
  }

  find(frame: Frame, drawn: Mask | null): PartsInView {
    const { template, model } = this;
    const view = new View(frame, drawn, model.belt, model.cellPx);
    const anchors = anchorsIn(view, template.hasOutline, model.dirtFraction * template.areaPx);
    // A neighbour that reaches into the view has a picture of its own.
    const own = anchors.filter(
      ({ isCut, areaPx }) => !isCut || !template.hasOutline || areaPx >= WHOLE_FRACTION * template.areaPx,
    );
    const parts = (own.length > 0 ? own : anchors.slice(0, 1)).map((anchor) => {
      const located = locate(view, template, anchor, model.usualAngleRad);
      const unseen = anchor.isCut ? mean(located.offsets.map((offset) => Number(Number.isNaN(offset)))) : 0;
      return { ...located, unseen };
    });
    return {
      template,
      parts,
      level: median(view.levelsOf('material')),
      beltLevel: mean(view.levelsOf('belt')),
    };
  }
}
