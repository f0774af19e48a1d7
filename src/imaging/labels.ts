import type { Box, FrameSet } from './frame.js';

/** Where somebody has said that a defect is. */
export interface DefectLabel {
  box: Box;
  class: string | null;
  /** 1 for each pixel of the box that is defective, row by row; absent if only the box is known. */
  cover?: Uint8Array;
}

/** Pictures of defective material. */
export interface DefectSet extends FrameSet {
  /** For each frame; empty if nobody said where its defect is. */
  labels?: DefectLabel[][];
  /** For each frame, the class that its folder names. */
  folderClasses?: (string | null)[];
}
