/** The constants that a verdict depends on. Training copies them into the recipe, and inspection reads only that copy. */
export const RULES = {
  /** A block above this grey level counts as clipped. */
  clipLevel: 250,
  /** The roughness that rounding to grey levels gives a blank surface. */
  roughnessFloor: 0.004,
  /** A hue's shift by 0.05, which the eye just notices, weighs as much as a third more roughness. */
  hueWeight: 6,
  /** A frame of unusual texture is `dark` below this ratio to the median level, and `blinded` above the next two. */
  dimRatio: 0.7,
  brightRatio: 1.3,
  brightLevel: 200,
  /** With no material in view, the same, against the background's level. */
  emptyDimDivisor: 3,
  emptyBrightLevel: 245,
  /** A slight blur takes less than this fraction as much from the coarsest texture as from the finest. */
  blurCoarseFraction: 0.8,
  /** A failed frame check scores the threshold times its excess over the limit, up to this. */
  maxExcess: 100,
  /** With a lower excess, and a defect at this factor over the threshold, the reason is `defect`. */
  mildExcess: 2,
  glaringFactor: 10,
  /** A wrong material's defects get their places if under this fraction of it scores over half the peak. */
  localFraction: 0.5,
  /** Of the way from the background's level to the material's. Below a half, since material often fades at its edge. */
  materialFraction: 0.35,
  /** The side of the square with which the material's edge is traced. */
  edgeProbePx: 4,
  /** Each zone ends this many blocks from the nearer edge of the material. One more zone is the interior. */
  zoneEndsBlocks: [1, 2, 3, 4, 6, 10, 16],
  /** Wide windows smear a strong defect this far. Its core is the cells above this fraction of its peak. */
  smearPx: 48,
  coreFraction: 0.25,
  crackElongation: 2,
  minCrackPx: 24,
  maxSpotPx: 56,
  /** A larger region is an `area`, whatever its shape. */
  maxShapedCells: 10_000,
  /** Defects are outlined, worst first, until this many pixels have been searched. The rest are measured in cells. */
  outlineBudgetPx: 300_000,
  /** An outline needs a contrast of this many standard deviations of the material around it. */
  outlineDeviations: 4.5,
  /** It is looked for this far around the defect's cells. */
  outlineMarginPx: 16,
  /** Texture hides a faint defect's edge until it is smoothed away, so these radii are tried in turn. */
  outlineSmoothingPx: [0, 1, 2, 4, 8],
  /** The least smoothing is used at which the defect stands out by this many standard deviations. */
  clearDeviations: 5.5,
  /** No outline reaches below this many. */
  noiseDeviations: 2.5,
  /** The defect's heart is where the clearest view has this fraction of its depth. */
  heartFraction: 0.7,
  /** A piece of an outline counts if it has this fraction of the largest piece's area. */
  pieceFraction: 0.1,
  /** At this ratio to the threshold, a defect's scores reach `haloPx` beyond its outline, and further by its width. */
  fullHaloRatio: 9,
  haloPx: 64,
  /** A crack's course has a point about this often. At 0, a crack is taken to be straight. */
  courseStepPx: 16,
};

export type Rules = typeof RULES;
