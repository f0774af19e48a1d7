import type { Evaluation } from './evaluate.js';
import type { Proportion } from './proportion.js';

/** What was evaluated. */
export interface Subject {
  dataset: string;
  method: string;
  threshold: number;
  /** The name and hash of the recipe, or the number of images that it was just trained on. */
  origin: string;
}

export const formatArea = (area: number | undefined) => area?.toFixed(3) ?? '-';
export const formatScore = (score: number) => String(Number(score.toPrecision(4)));
export const formatPercent = (fraction: number) => `${(100 * fraction).toFixed(1)}%`;
export const formatInterval = ({ ci95 }: Proportion) => ci95.map(formatPercent).join(' to ');

/** Lines up rows of cells: the first column to the left, the others to the right. */
export function formatTable(rows: string[][]): string {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const align = (cell: string, column: number) =>
    column === 0 ? cell.padEnd(widths[0]) : cell.padStart(widths[column]);
  return rows.map((row) => row.map(align).join('  ').trimEnd()).join('\n');
}

export function summaryText(subject: Subject, evaluation: Evaluation): string {
  const { imageAuroc, pixels, falseRejects, escapes, labels } = evaluation;
  const cells = (rate: Proportion) => [
    `${rate.count} of ${rate.total}`,
    formatPercent(rate.rate),
    formatInterval(rate),
  ];
  return [
    `${subject.dataset}: ${subject.method}, ${subject.origin}, threshold ${formatScore(subject.threshold)}`,
    formatTable([
      ['Image AUROC', formatArea(imageAuroc)],
      ['Pixel AUROC', pixels ? formatArea(pixels.auroc) : 'no masks'],
      ['AUPRO', pixels ? formatArea(pixels.aupro) : 'no masks'],
    ]),
    formatTable([
      ['', 'images', 'rate', '95% interval', 'image AUROC'],
      ['False rejects', ...cells(falseRejects), ''],
      ['Escapes', ...cells(escapes), formatArea(imageAuroc)],
      ...labels.map((one) => [`  ${one.label}`, ...cells(one.escapes), formatArea(one.imageAuroc)]),
    ]),
  ].join('\n\n');
}

export function summaryJson({ method, threshold }: Subject, evaluation: Evaluation): string {
  const { imageAuroc, pixels, falseRejects, escapes, labels, images, problems } = evaluation;
  return JSON.stringify({
    method,
    threshold,
    image_auroc: imageAuroc,
    pixel_auroc: pixels?.auroc ?? null,
    aupro: pixels?.aupro ?? null,
    false_rejects: falseRejects,
    escapes,
    labels: labels.map((one) => ({ label: one.label, image_auroc: one.imageAuroc, escapes: one.escapes })),
    problems,
    images: images.map(({ path, label, verdict, reason, score }) => ({
      file: path,
      label,
      verdict,
      reason,
      score,
    })),
  });
}
