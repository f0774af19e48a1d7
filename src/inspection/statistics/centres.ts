const TRAINING_POINTS = 5000;
const ROUNDS = 8;

/** `count` of the points, spread evenly through them, each as likely as its weight. */
export function resample(
  points: Float32Array,
  dimensions: number,
  count: number,
  weigh: (at: number) => number = () => 1,
): Float32Array {
  let total = 0;
  for (let at = 0; at < points.length; at += dimensions) total += weigh(at);
  const chosen = new Float32Array(count * dimensions);
  for (let at = 0, sum = 0, taken = 0; at < points.length; at += dimensions) {
    sum += weigh(at);
    for (; taken < count && sum >= ((taken + 0.5) * total) / count; taken++) {
      chosen.set(points.subarray(at, at + dimensions), taken * dimensions);
    }
  }
  return chosen;
}

function nearestCentre(points: Float32Array, at: number, centres: Float32Array, dimensions: number): number {
  let nearest = 0;
  let min = Infinity;
  for (let centre = 0; centre < centres.length; centre += dimensions) {
    let distance = 0;
    for (let i = 0; i < dimensions; i++) distance += (points[at + i] - centres[centre + i]) ** 2;
    if (distance < min) {
      nearest = centre;
      min = distance;
    }
  }
  return nearest;
}

/**
 * k-means over whitened points. Points far from the mean weigh more: what causes false rejects is a rare
 * feature of good material, such as a selvage or a rim, and not its usual texture.
 */
export function findCentres(whitened: Float32Array, dimensions: number, count: number): number[] {
  const squaredLength = (at: number) => {
    let sum = 0;
    for (let i = 0; i < dimensions; i++) sum += whitened[at + i] ** 2;
    return sum;
  };
  const points = resample(whitened, dimensions, TRAINING_POINTS, squaredLength);
  let centres = resample(points, dimensions, count);
  for (let round = 0; round < ROUNDS; round++) {
    const sums = new Float64Array(centres.length);
    const members = new Float64Array(centres.length);
    for (let at = 0; at < points.length; at += dimensions) {
      const centre = nearestCentre(points, at, centres, dimensions);
      for (let i = 0; i < dimensions; i++) {
        sums[centre + i] += points[at + i];
        members[centre + i]++;
      }
    }
    centres = centres.map((value, i) => (members[i] > 0 ? sums[i] / members[i] : value));
  }
  return Array.from(centres, (value) => Number(value.toPrecision(5)));
}
