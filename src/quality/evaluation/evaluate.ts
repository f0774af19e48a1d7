import type { InspectionReason, Verdict } from '../../contract/verdict.js';
import type { Depth } from '../../imaging/depth.js';
import { readDefectMask, soundMask, type Mask } from '../../imaging/files/mask.js';
import { readImage } from '../../imaging/files/read.js';
import type { Frame } from '../../imaging/frame.js';
import type { Inspector } from '../../inspection/inspector.js';
import { asValue } from '../../platform/errors.js';
import { readAhead } from '../../platform/read-ahead.js';
import { areaUnder, rocCurve, type Point } from './curves.js';
import type { TestImage } from './dataset.js';
import { PixelTally, type PixelFigures } from './pixel-tally.js';
import { proportion, type Proportion } from './proportion.js';

export interface ScoredImage extends TestImage {
  verdict: Verdict;
  reason: InspectionReason | 'unreadable';
  score: number | null;
}

interface DefectFigures {
  /** Against all the good images. */
  imageAuroc: number;
  escapes: Proportion;
}

export interface Evaluation extends DefectFigures {
  imageRoc: Point[];
  falseRejects: Proportion;
  /** Null if the dataset marks no defective pixel. */
  pixels: PixelFigures | null;
  labels: (DefectFigures & { label: string })[];
  images: ScoredImage[];
  /** One sentence for each file that is damaged or missing. */
  problems: string[];
}

/** Higher is worse. An unreadable file takes whichever end harms the figures. */
export function rank({ reason, defective, score }: ScoredImage): number {
  return reason === 'unreadable' && defective ? -Infinity : (score ?? Infinity);
}

/** A false reject or an escape. An unreadable file is always one of them. */
export function isMisjudged({ reason, defective, verdict }: ScoredImage): boolean {
  return reason === 'unreadable' || defective === (verdict === 'pass');
}

/** The mask of a defective image, which must fit its frame. */
export async function readTruth({ path, maskPath }: TestImage, frame: Frame | null): Promise<Mask> {
  if (maskPath === undefined) throw new Error(`The image ${path} has no mask`);
  return readDefectMask(maskPath, frame);
}

/** Inspects the test images one at a time, and keeps only their scores. */
export async function evaluate(
  tests: TestImage[],
  inspector: Pick<Inspector, 'inspect'>,
  { bits, onProgress }: { bits?: number | Depth; onProgress?: (done: number, total: number) => void } = {},
): Promise<Evaluation> {
  const problems: string[] = [];
  const note = (consequence: string) => (error: unknown) => {
    problems.push(`${(error as Error).message}. ${consequence}`);
    return null;
  };
  const tally = tests.some((test) => test.maskPath) ? new PixelTally() : null;
  const images: ScoredImage[] = [];
  let largest = { width: 0, height: 0 };
  const read = ({ path }: TestImage) => readImage(path, bits).catch(asValue);
  for await (const [test, result] of readAhead(tests, read)) {
    const consequence = `It counts as ${test.defective ? 'an escape' : 'a false reject'}.`;
    const frame = result instanceof Error ? note(consequence)(result) : result;
    const inspection = frame && inspector.inspect(frame);
    const { verdict, reason, score } =
      inspection ?? ({ verdict: 'error', reason: 'unreadable', score: null } as const);
    images.push({ ...test, verdict, reason, score });
    onProgress?.(images.length, tests.length);
    if (!tally) continue;
    if (frame && frame.width * frame.height > largest.width * largest.height) largest = frame;
    const mask = test.defective
      ? await readTruth(test, frame).catch(note('The pixel figures leave that image out.'))
      : frame && soundMask(frame);
    if (mask && inspection) tally.add(mask, inspection.map);
    else if (mask) tally.addMisjudged(mask);
  }
  // An unreadable good image has no mask to tell its size.
  for (const { defective, reason } of images) {
    if (!defective && reason === 'unreadable') tally?.addMisjudged(soundMask(largest));
  }
  return { ...imageFigures(images), pixels: tally?.figures() ?? null, images, problems };
}

function imageFigures(images: ScoredImage[]) {
  const good = images.filter((image) => !image.defective);
  const defective = images.filter((image) => image.defective);
  const misjudged = (some: ScoredImage[]) => proportion(some.filter(isMisjudged).length, some.length);
  const roc = (some: ScoredImage[]) => rocCurve(good.map(rank), some.map(rank));
  const figures = (some: ScoredImage[]) => ({ imageAuroc: areaUnder(roc(some)), escapes: misjudged(some) });
  const labels = [...new Set(defective.map((image) => image.label))].map((label) => ({
    label,
    ...figures(defective.filter((image) => image.label === label)),
  }));
  return { ...figures(defective), imageRoc: roc(defective), falseRejects: misjudged(good), labels };
}
