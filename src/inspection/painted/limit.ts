/* Types only: the console's page imports this too. */

/** The smallest painted defect of one kind and contrast that is caught nine times in ten. */
export interface DetectionLimit {
  kind: 'spot' | 'crack' | 'stain';
  /** The fraction of the way from the material to black, if negative, or to white. */
  contrast: number;
  /** A diameter, or a crack's length. Null if no size is caught so often. */
  size_px: number | null;
  /** Only if the recipe has a scale. */
  size_mm?: number | null;
}
