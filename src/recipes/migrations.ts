import { pool } from '../inspection/detectors/combined/fusion.js';
import type { Pooling } from '../inspection/detectors/combined/model.js';

/** The parts of format 1 that format 2 changes. */
interface ModelV1 {
  plan: { correction: unknown; channels: { operator: { kind: string } }[] };
  appearance: Record<string, unknown>;
  usual: unknown;
}

/** The release that wrote format 1 had these in its code. They must not follow inspection/rules.ts. */
const RULES_V1 = {
  clipLevel: 250,
  roughnessFloor: 0.004,
  hueWeight: 6,
  dimRatio: 0.7,
  brightRatio: 1.3,
  brightLevel: 200,
  emptyDimDivisor: 3,
  emptyBrightLevel: 245,
  blurCoarseFraction: 0.8,
  maxExcess: 100,
  mildExcess: 2,
  glaringFactor: 10,
  materialFraction: 0.35,
  edgeProbePx: 4,
  zoneEndsBlocks: [1, 2, 3, 4, 6, 10, 16],
  smearPx: 48,
  coreFraction: 0.25,
  crackElongation: 2,
  minCrackPx: 24,
  maxSpotPx: 56,
  maxShapedCells: 10_000,
  outlineBudgetPx: 0,
  outlineDeviations: 0,
  outlineMarginPx: 0,
  outlineSmoothingPx: [],
  clearDeviations: 0,
  noiseDeviations: 0,
  heartFraction: 0,
  pieceFraction: 0,
  fullHaloRatio: 1,
  haloPx: 0,
  courseStepPx: 0,
};

function fromV1({ plan, appearance, usual, ...rest }: ModelV1) {
  for (const { operator } of plan.channels) if (operator.kind === 'valleys') operator.kind = 'ridges';
  const frameLimits = {
    medianLevel: appearance.usualLevel,
    minLevel: appearance.leastLevel,
    maxLevel: appearance.mostLevel,
    maxClipped: appearance.mostClipped,
    minCoverage: appearance.leastCoverage,
    signatures: appearance.signatures,
    tolerance: appearance.tolerance,
  };
  return { ...rest, ...plan, rules: RULES_V1, frameLimits, baseline: usual };
}

/** The parts of format 2 that format 3 changes. */
interface ModelV2 extends Pooling {
  rules: object;
  calibration?: { scores: number[]; layerScores: number[][]; ceiling: number };
}

function fromV2({ calibration, ...older }: ModelV2) {
  const rest = { ...older, rules: { ...older.rules, localFraction: 0 } };
  if (!calibration) return rest;
  const scores = rest.knownDefects
    ? calibration.layerScores.map((own) => pool(own, rest))
    : calibration.scores;
  return {
    ...rest,
    calibration: { scores, independent: scores.length, checkRate: 0, ceiling: calibration.ceiling },
  };
}

/** Step N takes a model from format N to N + 1, with the same verdicts. Never change a released step. */
export const MIGRATIONS: ((model: never) => unknown)[] = [fromV1, fromV2];
