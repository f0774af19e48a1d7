import type { Defect, FrameFault, InspectionReason } from '../contract/verdict.js';
import { grownBox, type Box, type Frame, type FrameSize } from '../imaging/frame.js';
import type { ScoreMap } from '../imaging/grid.js';
import { DETECTORS } from './detectors/table.js';
import { BLOCK_PX, type ExtractorOptions } from './extractor.js';
import { colourDifference } from './frame-checks/colour.js';
import { checkColour, checkForm } from './frame-checks/form.js';
import { checkFrame, type FailedCheck } from './frame-checks/limits.js';
import { measuresOf } from './frame-checks/statistics.js';
import type { Fusion } from './layers/fusion.js';
import type { Model } from './model.js';
import { measurePart, shapeDefects } from './parts/faults.js';
import { defectMask, findDefects, MAX_LISTED_DEFECTS, withMillimetres } from './regions/defects.js';
import type { Extents, FrameMeasures, Inspection } from './result.js';
import { inspectedMean, measureMask } from './roi/area.js';
import { materialBox } from './roi/material.js';
import { findNarrowPart } from './roi/narrow-parts.js';
import { Scanner, type Scan } from './scanner.js';
import { peak } from './statistics/summary.js';

type Findings = Pick<Inspection, 'defects' | 'defectCount'>;
type Judgement = Omit<Inspection, 'threshold' | 'measures' | 'map'>;

const noDefects = (): Findings => ({ defects: [], defectCount: 0 });

/** With no material found, the background tells an empty belt from a failed or blinding light. */
function whyEmpty({ blocks }: Scan, { area, rules }: Model): FrameFault {
  const usual = area.background?.level ?? area.part?.belt.level ?? 0;
  const level = inspectedMean(blocks, 0, null);
  if (level < usual / rules.emptyDimDivisor) return 'dark';
  return level > Math.max(rules.brightRatio * usual, rules.emptyBrightLevel)
    ? 'blinded'
    : 'too_little_material';
}

function describeFrame(
  { statistics, found }: Scan,
  { frameLimits: { colours }, mmPerPx }: Model,
): FrameMeasures {
  const part = found?.parts.at(0);
  const { light, colour, coverage } = statistics;
  return {
    ...measuresOf(statistics),
    light: light && Number(light.toFixed(3)),
    deltaE: colours && coverage > 0 ? Number(colourDifference(colour, colours).toFixed(2)) : null,
    part: found && part ? measurePart(part, found.template, mmPerPx) : null,
  };
}

/** Whether the map is hot only in a part of the material. Another material is so all over, or nowhere. */
function isLocal({ values }: ScoreMap, highest: number, { threshold, rules }: Model): boolean {
  const count = (floor: number) => values.reduce((sum, score) => sum + Number(score > floor), 0);
  return (
    highest > threshold && count(Math.max(threshold, highest / 2)) < rules.localFraction * count(-Infinity)
  );
}

/** The one way from a frame to a verdict: for files, replay and the live station alike. */
export class Inspector {
  readonly #scanner: Scanner;
  readonly #fusion: Fusion;
  /** Training refuses such an area, but a stored recipe may have one. */
  readonly #hasNarrowArea: boolean;
  #scan: Scan | undefined;
  /** False if the last frame failed a check that no threshold changes. */
  #failsByScore = true;

  constructor(
    private readonly model: Model,
    options?: ExtractorOptions,
  ) {
    this.#scanner = new Scanner(model, options);
    this.#fusion = DETECTORS[model.method].fusion(model);
    this.#hasNarrowArea = findNarrowPart(model) !== undefined;
  }

  /** The score of the last inspection for comparing with any threshold: infinite if it fails at all of them. */
  comparableScore({ reason }: Inspection): number {
    const isScored = reason === 'ok' || (reason === 'defect' && this.#failsByScore);
    return isScored ? this.#fusion.score : Infinity;
  }

  /** `hidden` is left out of the area. */
  inspect(frame: Frame, hidden?: Box[] | null): Inspection {
    const { model } = this;
    const { threshold, rules } = model;
    const misfit = checkForm(frame, model);
    if (misfit) return this.#unscored(misfit);
    if (this.#hasNarrowArea) return this.#unscored('too_little_material');
    const scan = (this.#scan = this.#scanner.scan(frame, hidden ?? []));
    const measures = describeFrame(scan, model);
    if (scan.extent.blocks === 0) return this.#unscored(whyEmpty(scan, model), measures);
    const map = this.#fusion.fuse(scan, frame);
    const { peak: highest, sharpMap } = this.#fusion;
    const scored = { threshold, measures, map };

    let failed = checkFrame(scan.statistics, model);
    const colour =
      failed?.reason === 'dark' || failed?.reason === 'blinded' ? null : checkColour(frame, model);
    if (colour === 'no_colour') return this.#unscored(colour, measures);
    if (colour) failed = { reason: colour, excess: rules.mildExcess };
    this.#failsByScore = !failed;
    if (failed) return { ...scored, ...this.#judgeFailed(failed, scan, map) };
    if (!Number.isFinite(highest)) return this.#unscored('score_not_finite', measures);
    // Even the best material scores above zero wherever a window fits inside it.
    if (highest === 0) return this.#unscored('too_little_material', measures);
    if (highest <= threshold)
      return { verdict: 'pass', reason: 'ok', score: highest, ...scored, ...noDefects() };

    const found = findDefects(map, sharpMap, scan.frame, model);
    return found.defectCount > 0
      ? { verdict: 'reject', reason: 'defect', score: found.defects[0].score, ...scored, ...found }
      : { verdict: 'pass', reason: 'ok', score: peak(map.values), ...scored, ...found };
  }

  /** Where the last frame was the wrong material only as a whole, its glaring defects may be the cause. */
  glaringDefects({ map }: Inspection, frame: Frame): Defect[] {
    const { rules, threshold } = this.model;
    if (!map || !(this.#fusion.peak > rules.glaringFactor * threshold)) return [];
    return findDefects(map, this.#fusion.sharpMap, frame, this.model).defects;
  }

  /** Of the last inspection, if that had a score. */
  extents(frame: FrameSize): Extents | undefined {
    if (!this.#scan) return undefined;
    const { blocks, drawn, material } = this.#scan;
    const { left, top, right, bottom } = measureMask(blocks, drawn);
    const area = {
      x: left * BLOCK_PX,
      y: top * BLOCK_PX,
      width: (right + 1 - left) * BLOCK_PX,
      height: (bottom + 1 - top) * BLOCK_PX,
    };
    return {
      area: grownBox(area, 0, frame),
      material: grownBox(material ? materialBox(material) : area, 0, frame),
    };
  }

  /** A picture of the defects in the last inspection. */
  mask(inspection: Inspection, frame: Frame): Frame {
    return defectMask(inspection, this.#fusion.sharpMap, this.#scan?.frame ?? frame, this.model);
  }

  close(): void {
    this.#scanner.close();
  }

  [Symbol.dispose](): void {
    this.close();
  }

  #judgeFailed({ reason, excess }: FailedCheck, { frame, found }: Scan, map: ScoreMap): Judgement {
    const { model } = this;
    const { threshold, rules, frameLimits, mmPerPx } = model;
    const { peak: highest, sharpMap } = this.#fusion;
    const score = Math.max(highest, threshold * excess);
    const rejected = (
      why: InspectionReason,
      first: Defect[],
      { defects, defectCount }: Findings = noDefects(),
    ): Judgement => ({
      ...{ verdict: 'reject', reason: why, score: [...first, ...defects][0].score },
      defects: [...first, ...defects].slice(0, MAX_LISTED_DEFECTS),
      defectCount: first.length + defectCount,
    });
    if (reason === 'defect' && found && frameLimits.shape) {
      const faults = shapeDefects(found, frameLimits.shape, threshold, frame).map((fault) =>
        withMillimetres(fault, mmPerPx),
      );
      return rejected(reason, faults, findDefects(map, sharpMap, frame, model));
    }
    if (reason !== 'wrong_material') return { verdict: 'error', reason, score, ...noDefects() };
    // One defect can shift the statistics of its whole frame.
    const isMild = excess < rules.mildExcess;
    const hasPlace = (isMild && highest > rules.glaringFactor * threshold) || isLocal(map, highest, model);
    const placed = hasPlace ? findDefects(map, sharpMap, frame, model) : noDefects();
    if (placed.defectCount > 0 && (isMild || placed.defects[0].kind === 'crack'))
      return { ...rejected('defect', [], placed), score: highest };
    return rejected(
      reason,
      [{ kind: 'area', x: 0, y: 0, width: frame.width, height: frame.height, score }],
      placed,
    );
  }

  #unscored(reason: FrameFault, measures: FrameMeasures | null = null): Inspection {
    const { threshold } = this.model;
    return { verdict: 'error', reason, score: null, threshold, measures, map: null, ...noDefects() };
  }
}
