import type { Point } from '../curves.js';
import type { ScoredImage } from '../evaluate.js';
import { formatScore } from '../summary.js';

export const GOOD_COLOUR = '#2563a8';
export const DEFECTIVE_COLOUR = '#d9541e';
const HISTOGRAM_BINS = 48;
const MARGIN_PX = { left: 44, right: 22, top: 30, bottom: 42 };

interface Axis {
  label: string;
  min: number;
  max: number;
  ticks: [value: number, text: string][];
}

const text = (x: number, y: number, anchor: string, words: string) =>
  `<text x="${x}" y="${y}" text-anchor="${anchor}">${words}</text>`;
const path = (points: number[][], style: string) => `<path d="M${points.join(' ')}" ${style}/>`;

/** An SVG with a grid and labels. `draw` gets the way from values to whole pixels, and gives the marks. */
function chart(
  width: number,
  height: number,
  x: Axis,
  y: Axis,
  draw: (at: (point: Point) => Point) => string[],
) {
  const { left, right, top, bottom } = MARGIN_PX;
  const at = ([u, v]: Point): Point => [
    Math.round(left + ((u - x.min) / (x.max - x.min)) * (width - left - right)),
    Math.round(height - bottom - ((v - y.min) / (y.max - y.min)) * (height - top - bottom)),
  ];
  const rule = (from: Point, to: Point) => path([at(from), at(to)], 'stroke="#e3e6eb"');
  const marks = [
    ...x.ticks.map(
      ([u, name]) => rule([u, y.min], [u, y.max]) + text(at([u, 0])[0], height - 26, 'middle', name),
    ),
    ...y.ticks.map(
      ([v, name]) => rule([x.min, v], [x.max, v]) + text(left - 6, at([0, v])[1] + 4, 'end', name),
    ),
    text(width - right, height - 6, 'end', x.label) + text(0, 14, 'start', y.label),
  ];
  return `<svg viewBox="0 0 ${width} ${height}" fill="currentColor">${[...marks, ...draw(at)].join('')}</svg>`;
}

function percentAxis(label: string, max: number): Axis {
  const values = [0, 1, 2, 3, 4, 5].map((step) => (step * max) / 5);
  return { label, min: 0, max, ticks: values.map((value) => [value, `${Math.round(100 * value)}%`]) };
}

/** A curve over the diagonal that guessing would give, with a dot for each operating point. */
export function curveChart(curve: Point[], xLabel: string, yLabel: string, dots: Point[] = []): string {
  const limit = curve[curve.length - 1][0];
  return chart(350, 300, percentAxis(xLabel, limit), percentAxis(yLabel, 1), (at) => {
    // A pixel curve has tens of thousands of points.
    const points = curve.map(at).filter((point, i, all) => i === 0 || String(point) !== String(all[i - 1]));
    return [
      path([...points, at([limit, 0])], `fill="${GOOD_COLOUR}" opacity="0.08"`),
      path([at([0, 0]), at([limit, limit])], 'stroke="#98a2b0" stroke-dasharray="3 4"'),
      path(points, `fill="none" stroke="${GOOD_COLOUR}" stroke-width="2"`),
      ...dots.map(at).map(([x, y]) => `<circle cx="${x}" cy="${y}" r="5.5" fill="${DEFECTIVE_COLOUR}"/>`),
    ];
  });
}

/** Good images above the axis and defective ones below it, so that neither hides the other. */
export function scoreHistogram(images: ScoredImage[], threshold: number): string {
  const scored = images.flatMap(({ score, defective }) =>
    score !== null && score > 0 ? [{ octaves: Math.log2(score / threshold), sign: defective ? -1 : 1 }] : [],
  );
  const lowest = scored.reduce((min, { octaves }) => Math.min(min, octaves), -0.25);
  const highest = scored.reduce((max, { octaves }) => Math.max(max, octaves), 0.25);
  // The threshold is an edge, so no bar mixes verdicts.
  const binOctaves = (highest - lowest) / HISTOGRAM_BINS;
  const bars = new Map<string, Point>();
  for (const { octaves, sign } of scored) {
    const bin = Math.ceil(octaves / binOctaves);
    bars.set(`${sign} ${bin}`, [bin, (bars.get(`${sign} ${bin}`)?.[1] ?? 0) + sign]);
  }
  const counts = [...bars.values()].map(([, count]) => count);
  const [min, max] = [Math.min(-1, ...counts), Math.max(1, ...counts)];
  const y: Axis = { label: 'Images', min, max, ticks: [min, 0, max].map((n) => [n, String(Math.abs(n))]) };
  const first = Math.ceil(lowest / binOctaves) - 2;
  const edges = Array.from({ length: 9 }, (_, tick) => first + 2 + 6 * tick);
  const ticks = edges.map((bin): Axis['ticks'][number] => [
    bin,
    formatScore(threshold * 2 ** (bin * binOctaves)),
  ]);
  const x = { label: 'Score (logarithmic)', min: first, max: first + HISTOGRAM_BINS + 3, ticks };
  return chart(1080, 280, x, y, (at) => [
    ...[...bars.values()].map(([bin, count]) => {
      const style = `stroke="${count < 0 ? DEFECTIVE_COLOUR : GOOD_COLOUR}" stroke-width="18"`;
      return path([at([bin - 0.5, 0]), at([bin - 0.5, count])], style);
    }),
    path([at([0, min]), at([0, max])], 'stroke="currentColor" stroke-width="1.5" stroke-dasharray="5 3"'),
    text(at([0, 0])[0], 22, 'middle', `threshold ${formatScore(threshold)}`),
  ]);
}
