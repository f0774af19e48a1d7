import { BLOCK_PX } from '../extractor.js';

/** The zone of a cell along one axis, where the material runs from block `first` to block `last`. */
export function zoneOf(cell: number, cellPx: number, first: number, last: number, ends: number[]): number {
  const nearest = Math.floor((cell * cellPx) / BLOCK_PX);
  const farthest = Math.floor(((cell + 1) * cellPx - 1) / BLOCK_PX);
  const blocksFromEdge = Math.min(nearest - first, last - farthest);
  let zone = 0;
  while (zone < ends.length && blocksFromEdge >= ends[zone]) zone++;
  return zone;
}
