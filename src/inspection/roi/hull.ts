export interface Point {
  x: number;
  y: number;
}

/** Positive if `point` lies on the inner side of the hull's edge from `a` to `b`. */
function side(a: Point, b: Point, point: Point): number {
  return (b.x - a.x) * (point.y - a.y) - (b.y - a.y) * (point.x - a.x);
}

function distance(a: Point, b: Point): number {
  return Math.sqrt((b.x - a.x) ** 2 + (b.y - a.y) ** 2);
}

export function convexHull(points: Point[]): Point[] {
  const chain = (sorted: Point[]) => {
    const kept: Point[] = [];
    for (const point of sorted) {
      while (kept.length > 1 && side(kept[kept.length - 2], kept[kept.length - 1], point) <= 0) kept.pop();
      kept.push(point);
    }
    return kept.slice(0, -1);
  };
  const sorted = points.toSorted((a, b) => a.x - b.x || a.y - b.y);
  return [...chain(sorted), ...chain(sorted.reverse())];
}

export function boundsOf(points: Point[]) {
  const xs = points.map(({ x }) => x);
  const ys = points.map(({ y }) => y);
  return { left: Math.min(...xs), top: Math.min(...ys), right: Math.max(...xs), bottom: Math.max(...ys) };
}

export function isWithin(
  { x, y }: Point,
  { left, top, right, bottom }: ReturnType<typeof boundsOf>,
): boolean {
  return x > left && x < right && y > top && y < bottom;
}

/** How far inside the hull a point lies; outside it, minus the distance from the edge it is furthest beyond. */
export function depthInside(hull: Point[], point: Point): number {
  let min = Infinity;
  for (let i = 0, a = hull[hull.length - 1]; i < hull.length; a = hull[i++]) {
    min = Math.min(min, side(a, hull[i], point) / distance(a, hull[i]));
  }
  return min;
}

/** The corners of the smallest rectangle, at any angle, that holds the hull. */
export function boundingCorners(hull: Point[]): Point[] {
  let best = { area: Infinity, corners: [] as Point[] };
  hull.forEach((a, i) => {
    const b = hull[(i + 1) % hull.length];
    const [cos, sin] = [(b.x - a.x) / distance(a, b), (b.y - a.y) / distance(a, b)];
    const range = (values: number[]) => [Math.min(...values), Math.max(...values)];
    const along = range(hull.map(({ x, y }) => x * cos + y * sin));
    const off = range(hull.map(({ x, y }) => y * cos - x * sin));
    const area = (along[1] - along[0]) * (off[1] - off[0]);
    if (area >= best.area) return;
    best = {
      area,
      corners: along.flatMap((u) => off.map((v) => ({ x: u * cos - v * sin, y: u * sin + v * cos }))),
    };
  });
  return best.corners;
}
