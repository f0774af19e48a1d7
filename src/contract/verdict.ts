import type { Box } from '../imaging/frame.js';

export const VERDICTS = ['pass', 'reject', 'error'] as const;
export type Verdict = (typeof VERDICTS)[number];

/** Why a frame could not be judged. Each gives the verdict `error`. */
export type FrameFault =
  | 'wrong_size'
  | 'corrupt_frame'
  | 'no_colour'
  | 'dark'
  | 'blinded'
  | 'blurred'
  | 'too_little_material'
  | 'score_not_finite';

export type InspectionReason = 'ok' | 'defect' | 'wrong_material' | FrameFault;

export const SURFACE_KINDS = ['crack', 'spot', 'area'] as const;
/** The last four are faults of a part's shape. Modbus numbers them in this order. */
export const DEFECT_KINDS = [...SURFACE_KINDS, 'chip', 'burr', 'missing_hole', 'size'] as const;

export type SurfaceKind = (typeof SURFACE_KINDS)[number];

/** A fault of the shape is an `area` to whatever knows only surfaces, as a roll's grading does. */
export const surfaceKindOf = ({ kind }: Pick<Defect, 'kind'>): SurfaceKind =>
  SURFACE_KINDS.find((other) => other === kind) ?? 'area';

export const isShapeFault = (defect: Defect) => surfaceKindOf(defect) !== defect.kind;

export interface Defect extends Box {
  kind: (typeof DEFECT_KINDS)[number];
  score: number;
  /** The next two are missing where the frame as a whole is at fault, and in logs of earlier releases. */
  area_px?: number;
  /** Its median grey level against that around it: -1 is black, and 1 twice as bright. */
  contrast?: number;
  /** Of a crack, or between the two ends of a chip or a burr. */
  length_px?: number;
  /** How far a chip or a burr lies from the taught edge, or a wrong size from the taught one. */
  depth_px?: number;
  /** Only for a crack: from 0 to 180, anticlockwise from the x axis as the picture is seen. */
  angle_deg?: number;
  /** Points along a crack, as x and y. */
  course?: [number, number][];
  /** Only if the recipe has a scale. */
  width_mm?: number;
  height_mm?: number;
  length_mm?: number;
  depth_mm?: number;
  area_mm2?: number;
}

/** A part whose shape the recipe knows. */
export interface PartMeasures {
  /** Its middle. */
  x: number;
  y: number;
  /** Anticlockwise, as the picture is seen. */
  angle_deg: number;
  /** Along its own sides. A plate that fills the view has no size. */
  width_px?: number;
  height_px?: number;
  width_mm?: number;
  height_mm?: number;
}

/** `delivered` means acknowledged; `unconfirmed`, that it may or may not have arrived. */
export type Delivery = 'delivered' | 'unconfirmed' | 'not_sent';

/** Of a verdict that goes out in several messages. */
export function combineDeliveries([first = 'not_sent', ...others]: Delivery[]): Delivery {
  return others.every((other) => other === first) ? first : 'unconfirmed';
}
