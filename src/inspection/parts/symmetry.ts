/* A symmetric part's edge fits at several angles. Only its marks tell which is right. */
import { lumaAt, type Frame } from '../../imaging/frame.js';
import { mean, spread } from '../statistics/summary.js';
import { Pose, wrapAngle } from './pose.js';
import type { Template } from './template.js';

const STEPS = 360;
const CHECKED_POINTS = 200;
/** A turn is a symmetry if it moves no point further off the edge than this. */
const PLAY_PX = 1.5;
const MAX_PROBES = 150;
/** Another turn must match the marks this much better than the pose as it is. */
const BETTER_MATCH = 0.8;

/** A place on a mark, and its level relative to the part's. */
export interface Probe {
  u: number;
  v: number;
  level: number;
}

export class Symmetry {
  readonly #turnsRad: number[];
  readonly #probes: Probe[];

  constructor(template: Template, probes: Probe[]) {
    const { us, vs } = template;
    const points = spread([...us.keys()], CHECKED_POINTS);
    this.#probes = spread(probes, MAX_PROBES);
    this.#turnsRad = Array.from(
      { length: STEPS - 1 },
      (_, step) => (2 * Math.PI * (step + 1)) / STEPS,
    ).filter((rad) => {
      const turn = new Pose(0, 0, rad);
      return points.every(
        (at) => Math.abs(template.depthAt(turn.xOf(us[at], vs[at]), turn.yOf(us[at], vs[at]))) <= PLAY_PX,
      );
    });
  }

  /** The pose, or another of the same edge at which the marks match better. `level` is the part's, in the frame's counts. */
  turnToMarks({ width, height, channels, pixels }: Frame, pose: Pose, level: number): Pose {
    const mismatchOf = (other: Pose) =>
      mean(
        this.#probes.map(({ u, v, level: usual }) => {
          const x = Math.min(Math.max(other.xOf(u, v) | 0, 0), width - 1);
          const y = Math.min(Math.max(other.yOf(u, v) | 0, 0), height - 1);
          return Math.abs(lumaAt(pixels, channels, y * width + x) / level - usual);
        }),
      );
    let best = { pose, mismatch: BETTER_MATCH * mismatchOf(pose) };
    for (const rad of this.#turnsRad) {
      const { x, y, angleRad, scaleU, scaleV } = pose;
      const scales = Math.abs(Math.sin(rad)) > Math.SQRT1_2 ? [scaleV, scaleU] : [scaleU, scaleV];
      const turned = new Pose(x, y, wrapAngle(angleRad + rad), ...scales);
      const mismatch = mismatchOf(turned);
      if (mismatch < best.mismatch) best = { pose: turned, mismatch };
    }
    return best.pose;
  }
}
