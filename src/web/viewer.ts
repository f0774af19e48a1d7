import type { WebConfig } from '../config/web.js';
import type { Box, Frame } from '../imaging/frame.js';
import type { Inspector } from '../inspection/inspector.js';
import type { Extents, Inspection } from '../inspection/result.js';
import { isVertical } from './geometry.js';
import { narrowStreak } from './streak.js';
import { Odometer, type Reading } from './travel/odometer.js';

/** Smaller frames have too few lines to match. */
const MIN_SIDE_PX = 32;

/** What a frame tells of the web, beside its verdict. */
export interface Sight {
  reading?: Reading;
  /** For a pass or a reject. */
  findings?: Extents & Pick<Inspection, 'defects' | 'threshold'>;
  /** The dirt that was left out, and what a second inspection found with none left out. */
  hidden: Box[];
  unhidden?: Box[];
}

export interface DirtOrder {
  specks: Box[];
  isRecheckDue: boolean;
}

/** The part of following a web that reads pixels, and so runs in the inspection's thread. */
export class Viewer {
  readonly #odometer: Odometer | undefined;

  constructor({ travel, direction }: WebConfig) {
    if (travel !== 'speed') this.#odometer = new Odometer(isVertical(direction));
  }

  locate(frame: Frame): Sight {
    const fits = Math.min(frame.width, frame.height) >= MIN_SIDE_PX;
    return { reading: fits ? this.#odometer?.read(frame) : undefined, hidden: [] };
  }

  inspect(
    frame: Frame,
    inspector: Inspector,
    { specks, isRecheckDue }: DirtOrder,
  ): { inspection: Inspection; sight: Sight } {
    const unhidden = isRecheckDue ? inspector.inspect(frame) : undefined;
    const inspection = inspector.inspect(frame, specks);
    const extents = inspection.verdict === 'error' ? undefined : inspector.extents(frame);
    const glaring = inspection.reason === 'wrong_material' ? inspector.glaringDefects(inspection, frame) : [];
    const defects = (glaring.length > 0 ? glaring : inspection.defects).map((defect) =>
      narrowStreak(defect, frame),
    );
    const sight = {
      ...this.locate(frame),
      findings: extents && { ...extents, defects, threshold: inspection.threshold },
      hidden: specks,
      unhidden: unhidden?.verdict === 'error' ? undefined : unhidden?.defects,
    };
    return { inspection, sight };
  }
}
