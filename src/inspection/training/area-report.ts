/* What a recipe inspects: in a picture, in numbers and in sentences. */
import type { Frame } from '../../imaging/frame.js';
import { isInspected } from '../../imaging/grid.js';
import { drawOverlay, drawUninspected } from '../../imaging/overlay.js';
import { BLOCK_PX } from '../extractor.js';
import type { Model } from '../model.js';
import { smallestChipPx } from '../parts/smallest-chip.js';
import { Template } from '../parts/template.js';
import { toMm } from '../regions/defects.js';
import { drawnMask } from '../roi/area.js';
import { Scanner } from '../scanner.js';
import { spread } from '../statistics/summary.js';
import type { Pass, TrainingSet } from './training-set.js';

const CHIPPED_FRAMES = 20;

interface ShapeReport {
  /** Null for a plate that fills the view. */
  sizePx: [number, number] | null;
  holes: number;
  hasFeatures: boolean;
  edgeTolerancePx: number;
  sizeTolerancePx: number;
  smallestChipPx: number | null;
  /** The fraction of a part's edge that may lie outside the view. */
  unseen: number;
  /** The fraction of it at which a mark keeps the edge from being measured. */
  unmeasured: number;
  leastParts: number;
}

export interface AreaReport {
  /** A good frame, blue where it is not inspected. */
  picture: Frame;
  /** That fraction of it. */
  leftOut: number;
  hasEdge: boolean;
  shape: ShapeReport | null;
  /** All is inspected, although a belt may be in view, or was shown empty. */
  belt: 'doubtful' | 'not_found' | null;
  followsLight: 'patch' | 'background' | null;
  maxDeltaE: number | null;
  mmPerPx: number | undefined;
}

function drawArea(model: Model, frame: Frame): Pick<AreaReport, 'picture' | 'leftOut'> {
  const { correction, rules, area } = model;
  using scanner = new Scanner({ correction, rules, area, channels: [] });
  const { mask, found } = scanner.scan(frame);
  // The blocks reach over a part's edge, where they show its mirror image.
  const isSurface = (x: number, y: number) =>
    found?.parts.some(
      ({ pose }) => found.template.depthAt(pose.uOf(x, y), pose.vOf(x, y)) >= (area.part?.marginPx ?? 0),
    ) ?? true;
  const picture = drawOverlay(frame, { map: null, threshold: 0, defects: area.patch ? [area.patch] : [] });
  const leftOut = drawUninspected(
    picture,
    (x, y) => isInspected(mask, (x / BLOCK_PX) | 0, (y / BLOCK_PX) | 0) && isSurface(x + 0.5, y + 0.5),
  );
  return { picture, leftOut };
}

async function describeShape(
  { area, frameLimits: { shape } }: Model,
  set: TrainingSet,
  frame: Frame,
): Promise<ShapeReport | null> {
  if (!area.part || !shape) return null;
  const { sizePx, hasOutline, us } = new Template(area.part);
  const pass: Pass = (visit) => set.read('Trying painted chips', spread(set.all, CHIPPED_FRAMES), visit);
  return {
    sizePx: hasOutline ? [Number(sizePx[0].toFixed(1)), Number(sizePx[1].toFixed(1))] : null,
    holes: area.part.holes.length,
    hasFeatures: area.part.features !== undefined,
    edgeTolerancePx: shape.edgePx,
    sizeTolerancePx: shape.sizePx,
    smallestChipPx: await smallestChipPx(pass, drawnMask(area, frame), area.part, shape.edgePx),
    unseen: shape.unseen,
    unmeasured: area.part.unmeasured.length / us.length,
    leastParts: shape.count,
  };
}

/** `coverages` has the inspected fraction of each frame. The median one is drawn. */
export async function describeArea(
  model: Model,
  set: TrainingSet,
  coverages: number[],
  belt: AreaReport['belt'],
): Promise<AreaReport> {
  const { area, frameLimits, mmPerPx } = model;
  const frame = await set.frames.read(
    set.all.toSorted((a, b) => coverages[a] - coverages[b])[set.all.length >> 1],
  );
  return {
    ...drawArea(model, frame),
    hasEdge: area.background !== undefined,
    shape: await describeShape(model, set, frame),
    belt,
    followsLight: area.referenceLevel === undefined ? null : area.patch ? 'patch' : 'background',
    maxDeltaE: frameLimits.maxDeltaE ?? null,
    mmPerPx,
  };
}

function explainShape(shape: ShapeReport, mmPerPx: number | undefined): string[] {
  const size = (...pxs: number[]) =>
    `${pxs.map((px) => Number(px.toFixed(1))).join(' x ')} px${mmPerPx ? ` (${pxs.map((px) => toMm(px, mmPerPx)).join(' x ')} mm)` : ''}`;
  const { sizePx, holes, smallestChipPx: chipPx } = shape;
  const withHoles = `${holes || 'no'} ${holes === 1 ? 'hole' : 'holes'}`;
  return [
    sizePx
      ? `It knows the shape of the parts: ${size(...sizePx)}, with ${withHoles}. Their width and height may be off by ${size(shape.sizeTolerancePx)}.`
      : `The part fills the view, and has ${withHoles}.`,
    `An edge may be off by ${size(shape.edgeTolerancePx)}. ${chipPx === null ? 'It catches no chip reliably.' : `The smallest chip that it catches nine times in ten is ${size(chipPx)} deep.`}`,
    ...(shape.unseen > 0
      ? ['Some good parts reach outside the view. What lies outside is not inspected.']
      : []),
    ...(shape.unmeasured > 0
      ? [
          `Features that look like the belt cover ${Math.ceil(100 * shape.unmeasured)}% of the edge. A small chip there passes.`,
        ]
      : []),
    ...(shape.leastParts > 1 ? [`Each picture must show at least ${shape.leastParts} parts.`] : []),
    ...(shape.hasFeatures ? ['The parts have fixed features, which are taken out before the search.'] : []),
  ];
}

const LIGHT = {
  patch: 'The reference patch shows the light, so the limits on the shade follow it.',
  background: 'The background shows the light, so the limits on the shade follow it.',
  none: 'Nothing but material shows the light, so the limits on the shade stay where they were taught.',
};

export function explainArea(area: Omit<AreaReport, 'picture'>): string[] {
  const { leftOut, shape, maxDeltaE } = area;
  return [
    leftOut > 0
      ? `It leaves out ${Math.max(Math.round(100 * leftOut), 1)}% of the picture.`
      : 'It inspects the whole picture.',
    ...(area.belt === 'doubtful'
      ? [
          'If a belt is in view, it is inspected as material, and no outline is checked. To mend that, also give images of the empty belt.',
        ]
      : []),
    ...(area.hasEdge
      ? [
          'It follows the edge of the material against the background, and checks it for notches. The material has no fixed shape.',
        ]
      : []),
    ...(shape ? explainShape(shape, area.mmPerPx) : []),
    LIGHT[area.followsLight ?? 'none'],
    ...(maxDeltaE === null ? [] : [`The colour may differ from the taught one by ${maxDeltaE} (CIEDE2000).`]),
  ];
}
