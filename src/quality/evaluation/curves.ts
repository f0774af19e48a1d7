/** A point of a curve whose false-positive rate never falls. */
export type Point = [falsePositiveRate: number, found: number];

/** The curve up to a false-positive rate, with a last point interpolated at that rate. */
export function cutCurve(curve: Point[], limit: number): Point[] {
  const beyond = curve.findIndex(([rate]) => rate > limit);
  if (beyond < 0) return curve;
  const [[x0, y0], [x1, y1]] = [curve[beyond - 1], curve[beyond]];
  return [...curve.slice(0, beyond), [limit, y0 + ((y1 - y0) * (limit - x0)) / (x1 - x0)]];
}

/** The area under a curve by trapezoids, as a fraction of what a perfect curve of its width has. */
export function areaUnder(curve: Point[]): number {
  let area = 0;
  for (let i = 1; i < curve.length; i++) {
    area += ((curve[i][0] - curve[i - 1][0]) * (curve[i][1] + curve[i - 1][1])) / 2;
  }
  return Math.min(area / curve[curve.length - 1][0], 1);
}

/** Lowers a threshold through levels, worst first, given how much of each class lies at each level. */
export function sweep(negatives: Float64Array, positives: Float64Array): Point[] {
  const counts: Point[] = [[0, 0]];
  let [falsePositives, found] = [0, 0];
  for (let level = negatives.length - 1; level >= 0; level--) {
    if (negatives[level] === 0 && positives[level] === 0) continue;
    falsePositives += negatives[level];
    found += positives[level];
    counts.push([falsePositives, found]);
  }
  return counts.map(([x, y]) => [x / falsePositives, y / found]);
}

/** The area under this curve is the chance that a defective image scores above a good one; a tie counts half. */
export function rocCurve(good: number[], defective: number[]): Point[] {
  const levels = new Map([...new Set([...good, ...defective])].sort((a, b) => a - b).map((s, i) => [s, i]));
  const count = (scores: number[]) => {
    const counts = new Float64Array(levels.size);
    for (const score of scores) counts[levels.get(score) ?? 0]++;
    return counts;
  };
  return sweep(count(good), count(defective));
}
