import { whiteLevel, type Frame } from '../../imaging/frame.js';
import type { Mask } from '../../imaging/grid.js';
import { mean, median } from '../statistics/summary.js';
import { measureEdges } from './edges.js';
import { probesOf } from './features.js';
import { locate, type Located } from './locate.js';
import type { PartModel } from './model.js';
import type { Pose } from './pose.js';
import { Symmetry } from './symmetry.js';
import { Template, type Ring } from './template.js';
import { View, type Blob } from './view.js';

/** A plate's place is told by those of its holes that have this fraction of the largest one's area. */
const MIN_HOLE_FRACTION = 0.1;
/** A part at the border of the view that shows less than this fraction of its area is on its way in or out. */
const WHOLE_FRACTION = 0.9;
/** A hole's middle is probed at so many places, this fraction of its radius from its edge. */
const MIDDLE_PROBES = 16;
const MIDDLE_DEPTH = 0.65;

export interface FoundPart extends Located {
  /** The fraction of its edge that is not in view. */
  unseen: number;
  level: number;
  /** For each ring, the fraction of its middle that shows material, if it is a hole. */
  fillings: number[];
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
  if (hasOutline || blobs.length === 0) return blobs;
  const all = view.blobs('belt');
  const holes = all.filter(({ areaPx }) => areaPx >= MIN_HOLE_FRACTION * all[0].areaPx);
  if (holes.length === 0) return blobs.slice(0, 1);
  const areaPx = holes.reduce((sum, hole) => sum + hole.areaPx, 0);
  const centre = (axis: 'x' | 'y') => holes.reduce((sum, hole) => sum + hole[axis] * hole.areaPx, 0) / areaPx;
  return [{ ...holes[0], x: centre('x'), y: centre('y'), isCut: true }];
}

/** A slug that is left in a bore need not touch its edge. */
function fillingOf(
  view: View,
  template: Template,
  pose: Pose,
  { first, count, isHole, radiusPx }: Ring,
): number {
  const { us, vs, normalUs, normalVs } = template;
  let [filled, tried] = [0, 1];
  for (let point = first; isHole && point < first + count; point += Math.ceil(count / MIDDLE_PROBES)) {
    const u = us[point] + MIDDLE_DEPTH * radiusPx * normalUs[point];
    const v = vs[point] + MIDDLE_DEPTH * radiusPx * normalVs[point];
    if (template.depthAt(u, v) > -radiusPx / 2) continue;
    tried++;
    if (view.coverAt(pose.xOf(u, v), pose.yOf(u, v)) > 0) filled++;
  }
  return filled / tried;
}

export class PartFinder {
  readonly template: Template;
  readonly #symmetry: Symmetry | undefined;

  constructor(private readonly model: PartModel) {
    this.template = new Template(model);
    this.#symmetry = model.features && new Symmetry(this.template, probesOf(model.features));
  }

  find(frame: Frame, drawn: Mask | null): PartsInView {
    const { template, model } = this;
    const view = new View(frame, drawn, model.belt, model.cellPx);
    const level = median(view.levelsOf('material'));
    const anchors = anchorsIn(view, template.hasOutline, model.dirtFraction * template.areaPx);
    const mayBeWhole = ({ isCut, areaPx }: Blob) =>
      !isCut || !template.hasOutline || areaPx >= WHOLE_FRACTION * template.areaPx;
    const found = (anchors.some(mayBeWhole) ? anchors.filter(mayBeWhole) : anchors.slice(0, 1)).map(
      (anchor) => {
        const fitted = locate(view, template, anchor, model.usualAngleRad);
        const pose =
          this.#symmetry?.turnToMarks(frame, fitted.pose, (level * whiteLevel(frame)) / 255) ?? fitted.pose;
        const located = pose === fitted.pose ? fitted : { pose, ...measureEdges(view, template, pose) };
        const unseen = anchor.isCut ? mean(located.offsets.map((offset) => Number(Number.isNaN(offset)))) : 0;
        return {
          ...located,
          unseen,
          level: anchor.level,
          fillings: template.rings.map((ring) => fillingOf(view, template, pose, ring)),
        };
      },
    );
    // A neighbour that reaches into the view has a picture of its own.
    const whole = found.filter(({ unseen }) => unseen === 0);
    return {
      template,
      parts: whole.length > 0 ? whole : found,
      level,
      beltLevel: mean(view.levelsOf('belt')),
    };
  }
}
