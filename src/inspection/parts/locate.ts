/* Finds the pose at which a template fits a blob best. */
import { Matrix, solve } from 'ml-matrix';
import { findEdge, measureEdges, type Edges } from './edges.js';
import { Pose, wrapAngle } from './pose.js';
import type { Template } from './template.js';
import type { Blob, View } from './view.js';

/** Each ring is probed at up to this many points in the search for the angle, and all at about the next number in the fit. */
const PROBES = 32;
const FITTED_POINTS = 160;
/** An angle that scores this fraction of the best is as good. At the next, it is still worth a try. */
const EQUAL_SCORE = 0.97;
const PROMISING_SCORE = 0.8;
const MAX_ANGLES = 8;
/** For each round of the fit: an edge that is off by this many pixels counts half. So a chip does not move the part. */
const ROUNDS_PX = [
  [16, 6],
  [4, 2],
  [1, 1],
];
/** Keeps still what the edge does not tell, such as a disc's angle. */
const DAMPING = 0.003;
const [MIN_SCALE, MAX_SCALE] = [0.7, 1.4];
/** A pose with no greater depth is taken at once. Otherwise a later angle must have this fraction of the misfit. */
const CLOSE_FIT_PX = 2;
const BETTER_FIT = 0.8;

export interface Located extends Edges {
  pose: Pose;
}

/** The angles at which the template lies best on the rough cover, the likeliest first. */
function likelyAngles(view: View, template: Template, start: Pose): number[] {
  const { us, vs, normalUs, normalVs, rings } = template;
  const { cellPx } = view.cover;
  const steps = 4 * Math.ceil((Math.PI * template.radiusPx) / cellPx / 2);
  const angleAt = (step: number) => wrapAngle(start.angleRad + (2 * Math.PI * step) / steps);
  const scores = Array.from({ length: steps }, (_, step) => {
    const pose = new Pose(start.x, start.y, angleAt(step), start.scaleU);
    let score = 0;
    for (const { first, count } of rings) {
      for (let point = first; point < first + count; point += Math.ceil(count / PROBES)) {
        for (let way = -1; way <= 1; way += 2) {
          const u = us[point] + way * cellPx * normalUs[point];
          const v = vs[point] + way * cellPx * normalVs[point];
          score -= way * view.roughCoverAt(pose.xOf(u, v), pose.yOf(u, v));
        }
      }
    }
    return score;
  });
  const best = Math.max(...scores);
  const isPeak = (step: number) =>
    scores[step] >= Math.max(scores[(step + 1) % steps], scores[(step + steps - 1) % steps]);
  // Between two steps, a peak scores less than it is.
  const rank = (step: number) =>
    scores[step] >= PROMISING_SCORE * best ? Math.min(step, steps - step) : Infinity;
  const peaks = [...scores.keys()]
    .filter((step) => (isPeak(step) ? rank(step) < Infinity : step === 0 && scores[0] >= EQUAL_SCORE * best))
    .sort((a, b) => rank(a) - rank(b));
  return [...new Set([...peaks.slice(0, MAX_ANGLES - 1), scores.indexOf(best)])].map(angleAt);
}

/** One step of Gauss and Newton, by least squares that are weighted again for each of `halvingsPx`. */
function improve(view: View, template: Template, pose: Pose, halvingsPx: number[]): Pose {
  const { us, vs, normalUs, normalVs, radiusPx, hasOutline } = template;
  const rows: { slopes: number[]; offset: number }[] = [];
  // A plate that fills the view has no size, so a wrong bore is a fault of its edge.
  const stretch = hasOutline ? 1 / radiusPx : 0;
  for (let point = 0; point < us.length; point += Math.ceil(us.length / FITTED_POINTS)) {
    const offset = findEdge(view, template, pose, point);
    const [u, v, nu, nv] = [us[point], vs[point], normalUs[point], normalVs[point]];
    const slopes = [nu, nv, (nv * u - nu * v) / radiusPx, stretch * nu * u, stretch * nv * v];
    if (!Number.isNaN(offset)) rows.push({ slopes, offset });
  }
  let step = [0, 0, 0, 0, 0];
  for (const halvingPx of halvingsPx) {
    const products = step.map((_, row) => step.map((__, column) => (row === column ? DAMPING : 0)));
    const sums = step.map(() => 0);
    for (const { slopes, offset } of rows) {
      let left = offset;
      for (let i = 0; i < step.length; i++) left -= slopes[i] * step[i];
      const weight = 1 / (1 + (left / halvingPx) ** 2) / rows.length;
      for (let i = 0; i < step.length; i++) {
        sums[i] += weight * slopes[i] * offset;
        for (let j = 0; j < step.length; j++) products[i][j] += weight * slopes[i] * slopes[j];
      }
    }
    step = solve(products, Matrix.columnVector(sums)).to1DArray();
  }
  const [u, v, turn, growU, growV] = step;
  const scaled = (scale: number, grow: number) =>
    Math.min(Math.max(scale * (1 + grow / radiusPx), MIN_SCALE), MAX_SCALE);
  return new Pose(
    pose.xOf(u, v),
    pose.yOf(u, v),
    wrapAngle(pose.angleRad + turn / radiusPx),
    scaled(pose.scaleU, growU),
    scaled(pose.scaleV, growV),
  );
}

export const deepest = ({ depths }: Edges) =>
  depths.reduce((max, depth) => Math.max(max, Math.abs(depth)), 0);

/** Stretching counts too, or a part that is nearly square would fit when turned by a quarter. */
function misfitOf({ depths, pose }: Located, template: Template): number {
  const stretchPx = template.radiusPx * Math.abs(pose.scaleU - pose.scaleV);
  return stretchPx / 4 + Math.sqrt(depths.reduce((sum, depth) => sum + depth * depth, 0) / depths.length);
}

export function locate(view: View, template: Template, blob: Blob, usualAngleRad: number): Located {
  const ratio = template.hasOutline ? Math.sqrt(blob.areaPx / template.areaPx) : 1;
  const start = new Pose(blob.x, blob.y, usualAngleRad, Math.min(Math.max(ratio, MIN_SCALE), MAX_SCALE));
  const fitted = (angleRad: number) => {
    const pose = ROUNDS_PX.reduce(
      (last, halvingsPx) => improve(view, template, last, halvingsPx),
      new Pose(start.x, start.y, angleRad, start.scaleU),
    );
    return { pose, ...measureEdges(view, template, pose) };
  };
  const [first, ...others] = likelyAngles(view, template, start);
  let best = fitted(first);
  for (const angleRad of others) {
    if (Math.max(deepest(best), 4 * misfitOf(best, template)) < CLOSE_FIT_PX) break;
    const other = fitted(angleRad);
    if (misfitOf(other, template) < BETTER_FIT * misfitOf(best, template)) best = other;
  }
  return best;
}
