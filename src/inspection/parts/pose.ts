import type { Point } from '../roi/hull.js';

/** Where a part lies in a frame. Its own coordinates, u and v, are stretched, then turned, and then moved to x and y. */
export class Pose {
  readonly cos: number;
  readonly sin: number;

  constructor(
    readonly x: number,
    readonly y: number,
    /** Clockwise, as the picture is seen. */
    readonly angleRad: number,
    readonly scaleU = 1,
    readonly scaleV = scaleU,
  ) {
    this.cos = Math.cos(angleRad);
    this.sin = Math.sin(angleRad);
  }

  xOf(u: number, v: number): number {
    return this.x + this.cos * this.scaleU * u - this.sin * this.scaleV * v;
  }

  yOf(u: number, v: number): number {
    return this.y + this.sin * this.scaleU * u + this.cos * this.scaleV * v;
  }

  pointOf(u: number, v: number): Point {
    return { x: this.xOf(u, v), y: this.yOf(u, v) };
  }

  uOf(x: number, y: number): number {
    return (this.cos * (x - this.x) + this.sin * (y - this.y)) / this.scaleU;
  }

  vOf(x: number, y: number): number {
    return (this.cos * (y - this.y) - this.sin * (x - this.x)) / this.scaleV;
  }
}

/** The same angle, from minus to plus half a turn. */
export const wrapAngle = (rad: number) => Math.atan2(Math.sin(rad), Math.cos(rad));
