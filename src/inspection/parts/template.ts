import { boundsOf, type Point } from '../roi/hull.js';
import type { PartModel } from './model.js';

/** The nearest point of the edge is listed for cells of at least this side, up to the next distance outside the part. */
const MIN_CELL_PX = 2;
const BORDER_PX = 16;
const MAX_CELLS = 300;
/** A normal is taken between the points this far before and after. */
const NORMAL_REACH = 3;

export const pointsOf = (line: number[]): Point[] =>
  Array.from({ length: line.length / 2 }, (_, at) => ({ x: line[2 * at], y: line[2 * at + 1] }));

/** A closed line's area, which is negative if it runs anticlockwise as seen, and its centroid. */
export function measureRing(points: Point[]): Point & { areaPx: number } {
  let [areaPx, x, y] = [0, 0, 0];
  points.forEach((point, at) => {
    const next = points[(at + 1) % points.length];
    const triangle = (point.x * next.y - next.x * point.y) / 2;
    areaPx += triangle;
    x += (triangle * (point.x + next.x)) / 3;
    y += (triangle * (point.y + next.y)) / 3;
  });
  return { areaPx, x: x / areaPx, y: y / areaPx };
}

/** The points of a ring are those from `first` on. */
export interface Ring {
  first: number;
  count: number;
  isHole: boolean;
  /** Twice its area over its length, which is a circle's radius. */
  radiusPx: number;
}

/** A part's edge as a list of points, each with the normal that leads out of the material. */
export class Template {
  readonly rings: Ring[] = [];
  readonly us: Float32Array;
  readonly vs: Float32Array;
  readonly normalUs: Float32Array;
  readonly normalVs: Float32Array;
  /** False for a plate that fills the view. */
  readonly hasOutline: boolean;
  /** Of the material, or else of the holes. */
  readonly areaPx: number;
  readonly radiusPx: number;
  readonly bounds: ReturnType<typeof boundsOf>;
  /** The point that `depthAt` last found nearest. */
  nearest = 0;
  /** 1 for each point at which the edge cannot be measured. */
  readonly unmeasured: Uint8Array;
  readonly #cellPx: number;
  readonly #columns: number;
  readonly #rows: number;
  readonly #nearests: Int32Array;

  constructor({
    outline,
    holes,
    unmeasured = [],
  }: Pick<PartModel, 'outline' | 'holes'> & { unmeasured?: number[] }) {
    const lines = [...(outline ? [outline] : []), ...holes].map(pointsOf);
    const points = lines.flat();
    this.hasOutline = outline !== undefined;
    this.us = Float32Array.from(points, ({ x }) => x);
    this.vs = Float32Array.from(points, ({ y }) => y);
    this.normalUs = new Float32Array(points.length);
    this.normalVs = new Float32Array(points.length);
    this.unmeasured = new Uint8Array(points.length);
    for (const point of unmeasured) this.unmeasured[point] = 1;
    let [first, areaPx] = [0, 0];
    for (const [index, line] of lines.entries()) {
      const own = measureRing(line).areaPx;
      const lengthPx = line.length * Math.hypot(line[1].x - line[0].x, line[1].y - line[0].y);
      const ring = {
        first,
        count: line.length,
        isHole: index > 0 || !outline,
        radiusPx: (2 * Math.abs(own)) / lengthPx,
      };
      this.#addNormals(ring, Math.sign(ring.isHole ? -own : own));
      this.rings.push(ring);
      areaPx += ring.isHole ? -Math.abs(own) : Math.abs(own);
      first += line.length;
    }
    this.areaPx = Math.abs(areaPx);
    this.radiusPx = Math.max(...points.map(({ x, y }) => Math.hypot(x, y)));
    this.bounds = boundsOf(points);
    const [width, height] = this.sizePx.map((px) => px + 2 * BORDER_PX);
    this.#cellPx = Math.max(MIN_CELL_PX, Math.max(width, height) / MAX_CELLS);
    this.#columns = Math.ceil(width / this.#cellPx);
    this.#rows = Math.ceil(height / this.#cellPx);
    this.#nearests = this.#findNearests();
  }

  get sizePx(): [number, number] {
    const { left, top, right, bottom } = this.bounds;
    return [right - left, bottom - top];
  }

  /** How far inside the material a place lies. It is negative outside. */
  depthAt(u: number, v: number): number {
    const point = (this.nearest = this.#nearests[this.#cellOf(u, v)]);
    const du = this.us[point] - u;
    const dv = this.vs[point] - v;
    const along = du * this.normalUs[point] + dv * this.normalVs[point];
    // Beside the point, the edge is taken to go on straight for as far as the list may be off.
    const aside = Math.abs(du * this.normalVs[point] - dv * this.normalUs[point]) - 1.5 * this.#cellPx;
    return aside > 0 ? Math.sign(along) * Math.sqrt(along * along + aside * aside) : along;
  }

  #addNormals({ first, count }: Ring, sign: number): void {
    for (let at = 0; at < count; at++) {
      const [before, after] = [count - NORMAL_REACH, NORMAL_REACH].map(
        (step) => first + ((at + step) % count),
      );
      const [du, dv] = [this.us[after] - this.us[before], this.vs[after] - this.vs[before]];
      const scale = sign / (Math.hypot(du, dv) || 1);
      this.normalUs[first + at] = scale * dv;
      this.normalVs[first + at] = -scale * du;
    }
  }

  #cellOf(u: number, v: number): number {
    const column = ((u - this.bounds.left + BORDER_PX) / this.#cellPx) | 0;
    const row = ((v - this.bounds.top + BORDER_PX) / this.#cellPx) | 0;
    return (
      Math.min(Math.max(row, 0), this.#rows - 1) * this.#columns +
      Math.min(Math.max(column, 0), this.#columns - 1)
    );
  }

  /** Each cell takes the nearest among its neighbours' points, in sweeps forwards and backwards. */
  #findNearests(): Int32Array {
    const { us, vs, bounds } = this;
    const [columns, rows, cellPx] = [this.#columns, this.#rows, this.#cellPx];
    const nearests = new Int32Array(columns * rows);
    const squares = new Float32Array(nearests.length).fill(Infinity);
    const offer = (column: number, row: number, point: number) => {
      const du = bounds.left - BORDER_PX + (column + 0.5) * cellPx - us[point];
      const dv = bounds.top - BORDER_PX + (row + 0.5) * cellPx - vs[point];
      const cell = row * columns + column;
      if (du * du + dv * dv >= squares[cell]) return;
      squares[cell] = du * du + dv * dv;
      nearests[cell] = point;
    };
    us.forEach((u, point) => {
      const cell = this.#cellOf(u, vs[point]);
      offer(cell % columns, Math.floor(cell / columns), point);
    });
    for (const way of [1, -1, 1]) {
      for (let row = way > 0 ? 0 : rows - 1; row >= 0 && row < rows; row += way) {
        const before = Math.min(Math.max(row - way, 0), rows - 1) * columns;
        for (let column = way > 0 ? 0 : columns - 1; column >= 0 && column < columns; column += way) {
          const left = Math.max(column - 1, 0);
          const right = Math.min(column + 1, columns - 1);
          offer(column, row, nearests[row * columns + (way > 0 ? left : right)]);
          for (let other = left; other <= right; other++) offer(column, row, nearests[before + other]);
        }
      }
    }
    return nearests;
  }
}
