/** One value for each square cell of a frame, row by row. The last row and column may be cut short. */
export interface ScoreMap {
  columns: number;
  rows: number;
  cellPx: number;
  /** Higher is worse; -Infinity where nothing was inspected. */
  values: Float32Array;
}
