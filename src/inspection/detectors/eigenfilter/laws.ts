import type { FilterOperator } from '../../plan.js';

const LEVEL = [1, 2, 1];
const EDGE = [-1, 0, 1];
const SPOT = [-1, 2, -1];

const mask = (down: number[], across: number[]) => down.flatMap((a) => across.map((b) => (a * b) / 8));
const SYMMETRIC = [
  mask(LEVEL, LEVEL),
  mask(LEVEL, SPOT),
  mask(SPOT, LEVEL),
  mask(EDGE, EDGE),
  mask(SPOT, SPOT),
];
const ANTISYMMETRIC = [mask(LEVEL, EDGE), mask(EDGE, LEVEL), mask(SPOT, EDGE), mask(EDGE, SPOT)];

/** Laws' 3x3 masks: the outer products of level, edge and spot. */
export const LAWS_FILTERS: FilterOperator = {
  kind: 'filters',
  symmetric: SYMMETRIC.flatMap((taps) => taps.slice(0, 5)),
  antisymmetric: ANTISYMMETRIC.flatMap((taps) => taps.slice(0, 4)),
};
