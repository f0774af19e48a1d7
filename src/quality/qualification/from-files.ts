import { listImages } from '../../imaging/files/folder.js';
import { readImage } from '../../imaging/files/read.js';
import { whiteLevel, type Frame } from '../../imaging/frame.js';
import { Inspector } from '../../inspection/inspector.js';
import type { Recipe } from '../../recipes/recipe.js';
import { seededRandom } from '../../simulator/random.js';
import type { Showing } from '../types.js';
import { qualify, type Examination, type Qualification } from './qualification.js';

/** A file always gives the same score. Its repeats differ from it as a second picture would. */
const REPEAT_EXPOSURES = [0.97, 1.03];
/** Noise that is even from minus to plus this has a standard deviation of one grey level. */
const NOISE_LEVELS = Math.sqrt(3);

function retaken(frame: Frame, exposure: number, seed: number): Frame {
  const random = seededRandom(seed);
  const white = whiteLevel(frame);
  const { channels, pixels } = frame;
  let noise = 0;
  // The same noise for a pixel's colours, or grey would no longer be grey.
  const change = (level: number, at: number) => {
    if (at % channels === 0) noise = ((2 * random() - 1) * NOISE_LEVELS * white) / 255;
    return Math.min(white, Math.max(0, Math.round(level * exposure + noise)));
  };
  return { ...frame, pixels: pixels.map(change) };
}

interface FileOptions extends Pick<Examination, 'by' | 'maxFalseRejectRate'> {
  good: string;
  defects: string;
  bits?: number;
  onProgress(done: number, total: number): void;
}

export async function qualifyFiles(recipe: Recipe, options: FileOptions): Promise<Qualification> {
  const files = [];
  for (const defective of [false, true]) {
    const [folder, other] = defective ? [options.defects, options.good] : [options.good, options.defects];
    const paths = await listImages(folder, [other]);
    if (paths.length === 0) throw new Error(`The folder ${folder} holds no images.`);
    files.push(...paths.map((sample) => ({ sample, defective })));
  }
  const read = (path: string) => readImage(path, options.bits ?? recipe.model);
  using inspector = new Inspector(recipe.model);
  const showings: Showing[] = [];
  const repeats: Examination['repeats'] = [];
  const problems: string[] = [];
  for (const [index, file] of files.entries()) {
    const frame = await read(file.sample).catch(
      (error: unknown) => void problems.push(`${(error as Error).message}.`),
    );
    if (!frame) continue;
    const judge = (shown: Frame) => {
      const { verdict, reason, score } = inspector.inspect(shown);
      return { verdict, reason, score };
    };
    const others = REPEAT_EXPOSURES.map((exposure, repeat) =>
      judge(retaken(frame, exposure, 2 * index + repeat)),
    );
    const startMs = performance.now();
    const first = judge(frame);
    showings.push({ ...file, ...first, latency_ms: performance.now() - startMs });
    repeats.push([first, ...others]);
    // It is stopped, but that shows nothing of the recipe.
    if (first.reason === 'wrong_size')
      problems.push(`${file.sample} does not have the size that the recipe was taught on.`);
    options.onProgress(index + 1, files.length);
  }
  const { by, maxFalseRejectRate } = options;
  return await qualify({
    form: 'qualification',
    source: 'files',
    station: null,
    by,
    recipe,
    maxFalseRejectRate,
    showings,
    repeats,
    problems,
    frame: (index) => read(showings[index].sample),
  });
}
