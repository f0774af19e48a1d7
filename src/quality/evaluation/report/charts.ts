import * as Plot from '@observablehq/plot';
import { DOMParser } from 'linkedom';
import type { Point } from '../curves.js';
import type { ScoredImage } from '../evaluate.js';
import { formatScore } from '../summary.js';

export const GOOD_COLOUR = '#2563a8';
export const DEFECTIVE_COLOUR = '#d9541e';
const HISTOGRAM_BINS = 48;
/** Finer than a curve is drawn; a pixel curve has tens of thousands of points. */
const CURVE_RESOLUTION = 0.001;

function svg(options: Plot.PlotOptions): string {
  const document = new DOMParser().parseFromString('<html></html>', 'text/html');
  const chart = Plot.plot({
    document,
    marginLeft: 44,
    marginTop: 30,
    marginBottom: 42,
    ...options,
  }) as {
    outerHTML: string;
  };
  return chart.outerHTML;
}

function thin(curve: Point[]): Point[] {
  const step = ([x, y]: Point) => Math.floor((x + y) / CURVE_RESOLUTION);
  return curve.filter((point, i) => i === 0 || i === curve.length - 1 || step(point) !== step(curve[i - 1]));
}

/** A curve over the diagonal that guessing would give, with a dot for each operating point. */
export function curveChart(curve: Point[], xLabel: string, yLabel: string, dots: Point[] = []): string {
  const limit = curve[curve.length - 1][0];
  const points = thin(curve);
  const chance = [0, limit].map((rate) => [rate, rate]);
  return svg({
    width: 350,
    height: 300,
    grid: true,
    x: { label: xLabel, domain: [0, limit], tickFormat: '.0%', ticks: 5 },
    y: { label: yLabel, domain: [0, 1], tickFormat: '.0%', ticks: 5 },
    marks: [
      Plot.areaY(points, { x: '0', y1: 0, y2: '1', fill: GOOD_COLOUR, fillOpacity: 0.08 }),
      Plot.line(chance, { stroke: '#98a2b0', strokeDasharray: '3 4', strokeWidth: 1 }),
      Plot.line(points, { stroke: GOOD_COLOUR, strokeWidth: 2 }),
      Plot.dot(dots, { r: 5.5, fill: DEFECTIVE_COLOUR, stroke: 'white' }),
    ],
  });
}

/** Good images above the axis and defective ones below it, so that neither hides the other. */
export function scoreHistogram(images: ScoredImage[], threshold: number): string {
  const scored = images.flatMap(({ score, defective }) =>
    score !== null && score > 0 ? [{ score, defective }] : [],
  );
  const octaves = scored.map(({ score }) => Math.log2(score / threshold));
  const lowest = octaves.reduce((a, b) => Math.min(a, b), -0.25);
  const highest = octaves.reduce((a, b) => Math.max(a, b), 0.25);
  // The threshold is an edge, so no bar mixes verdicts.
  const binOctaves = (highest - lowest) / HISTOGRAM_BINS;
  const edge = (bin: number) => threshold * 2 ** (bin * binOctaves);
  const bars = new Map<string, { from: number; to: number; count: number; fill: string }>();
  for (const [index, { defective }] of scored.entries()) {
    const bin = Math.ceil(octaves[index] / binOctaves);
    const fill = defective ? DEFECTIVE_COLOUR : GOOD_COLOUR;
    const bar = bars.get(`${fill} ${bin}`) ?? { from: edge(bin - 1), to: edge(bin), count: 0, fill };
    bars.set(`${fill} ${bin}`, { ...bar, count: bar.count + (defective ? -1 : 1) });
  }
  return svg({
    width: 1080,
    height: 280,
    x: { type: 'log', label: 'Score (logarithmic)', tickFormat: '~g', inset: 12 },
    y: {
      label: 'Images',
      grid: true,
      nice: true,
      tickFormat: (n: number) => (Number.isInteger(n) ? Math.abs(n) : ''),
    },
    marks: [
      Plot.rectY([...bars.values()], { x1: 'from', x2: 'to', y: 'count', fill: 'fill', insetLeft: 1 }),
      Plot.ruleY([0], { stroke: '#98a2b0' }),
      Plot.ruleX([threshold], { strokeWidth: 1.5, strokeDasharray: '5 3' }),
      Plot.textX([threshold], {
        text: () => `threshold ${formatScore(threshold)}`,
        frameAnchor: 'top',
        dy: -16,
        fontWeight: 600,
      }),
    ],
  });
}
