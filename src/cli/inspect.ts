import { mkdir, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { Command } from 'commander';
import writeFileAtomic from 'write-file-atomic';
import type { Defect, PartMeasures, Verdict } from '../contract/verdict.js';
import { atDepth, likelyBits, type Decoded } from '../imaging/depth.js';
import { isClutter, listImages } from '../imaging/files/folder.js';
import { encodePng } from '../imaging/files/png.js';
import { withImage } from '../imaging/files/read.js';
import { brightest, type Frame } from '../imaging/frame.js';
import { drawOverlay } from '../imaging/overlay.js';
import { Inspector } from '../inspection/inspector.js';
import { asValue } from '../platform/errors.js';
import { pathBytes } from '../platform/file-names.js';
import { readAhead } from '../platform/read-ahead.js';
import { readRecipe } from '../recipes/recipe.js';
import { examples } from './help.js';
import { bitsOption, recipeOption } from './options.js';
import { progress } from './progress.js';

const EXIT_CODES: Record<Verdict, number> = { pass: 0, reject: 1, error: 2 };

interface Flags {
  recipe: string;
  bits?: number;
  json?: boolean;
  overlays?: string;
  masks?: string;
}

interface Line {
  file: string;
  verdict: Verdict;
  reason: string;
  score: number | null;
  threshold: number;
  defects: Defect[];
  delta_e: number | null;
  part: PartMeasures | null;
}

/** `outputs` are the folders that this command writes pictures to. */
async function expand(path: string, outputs: string[]): Promise<string[]> {
  const isFolder = (await stat(pathBytes(path)).catch(() => null))?.isDirectory();
  if (!isFolder) return isClutter(path) ? [] : [path];
  const images = await listImages(path, outputs);
  if (images.length === 0) throw new Error(`The folder ${path} holds no images.`);
  return images;
}

const row = (verdict: string, score: string, threshold: string, finding: string, file: string) =>
  `${verdict.padEnd(7)}  ${score.padStart(8)}  ${threshold.padStart(9)}  ${finding.padEnd(28)}  ${file}`;

function describe({ file, verdict, reason, score, threshold, defects }: Line): string {
  const worst = defects.at(0);
  const finding =
    worst && reason === 'defect'
      ? `${worst.kind} at ${worst.x},${worst.y} (${worst.width}x${worst.height})`
      : reason;
  // A file's name may hold a line break, or a terminal's codes.
  return row(
    verdict,
    score?.toPrecision(4) ?? '-',
    threshold.toPrecision(4),
    finding,
    file.replace(/\p{Cc}/gu, '?'),
  );
}

/** Why a 16-bit file may have come out dark. */
function depthHint(file: string, { frame, depthIsOpen }: Decoded): string | undefined {
  const bits = depthIsOpen ? likelyBits(brightest(frame.pixels)) : undefined;
  return bits === undefined
    ? undefined
    : `${file} uses only the low ${bits} of its 16 bits. If that is the camera's depth, give --bits ${bits}.`;
}

/** Names each picture after its image, and keeps images of one name from different folders apart. */
async function pictureWriter(folder: string | undefined, kind: string) {
  if (folder === undefined) return null;
  await mkdir(folder, { recursive: true });
  const uses = new Map<string, number>();
  return async (file: string, picture: Frame) => {
    const name = basename(file).replace(/\p{Cs}/gu, '_');
    const count = (uses.get(name) ?? 0) + 1;
    uses.set(name, count);
    // In one go, so that Ctrl-C cannot fall between the temporary file and its renaming.
    writeFileAtomic.sync(
      join(folder, `${name}${count > 1 ? `.${count}` : ''}.${kind}.png`),
      await encodePng(picture),
      { fsync: false },
    );
  };
}

export const inspectCommand = new Command('inspect')
  .description('judge images; exits 0 if all pass, 1 if some are rejected, 2 on any error')
  .argument('<images...>', 'image files or folders')
  .addOption(recipeOption())
  .addOption(bitsOption())
  .option('--json', 'print one JSON line for each image')
  .option('--overlays <dir>', 'write a heat map for each image')
  .option('--masks <dir>', 'write a mask for each image, white on its defects')
  .addHelpText(
    'after',
    examples({
      'A folder, with a heat map of each image': 'inspect --recipe oak.recipe --overlays heat/ parts/',
      'Two files, for a program': 'inspect --recipe oak.recipe --json a.png b.tif',
    }),
  )
  .action(async (paths: string[], flags: Flags) => {
    const { model } = await readRecipe(flags.recipe);
    const inspector = new Inspector(model);
    const outputs = [flags.overlays, flags.masks].filter((folder) => folder !== undefined);
    const files = (await Promise.all(paths.map((path) => expand(path, outputs)))).flat();
    if (files.length === 0) throw new Error('None of these files is an image.');
    const writeOverlay = await pictureWriter(flags.overlays, 'overlay');
    const writeMask = await pictureWriter(flags.masks, 'mask');

    function inspect(frame: Frame, file: string) {
      try {
        return inspector.inspect(frame);
      } catch (error) {
        progress.warn(`Cannot inspect ${file}: ${(error as Error).message}`);
        return undefined;
      }
    }

    const decode = (file: string) =>
      withImage(file, (read) => ({ ...read, frame: atDepth(read, flags.bits ?? model) })).catch(asValue);

    async function judge(file: string, decoded: Decoded | Error): Promise<Line> {
      const { threshold, fileBits } = model;
      const unjudged = (reason: string): Line => ({
        file,
        verdict: 'error',
        reason,
        score: null,
        threshold,
        defects: [],
        delta_e: null,
        part: null,
      });
      if (decoded instanceof Error) {
        progress.warn(decoded.message);
        return unjudged('unreadable');
      }
      const inspection = inspect(decoded.frame, file);
      if (!inspection) return unjudged('inspection_failed');
      const { verdict, reason, score, defects, measures } = inspection;
      const hint = reason === 'dark' && (flags.bits ?? fileBits) === undefined && depthHint(file, decoded);
      if (hint) progress.warn(hint);
      if (reason === 'no_colour') progress.warn(`${file} is grey, and the recipe needs colour.`);
      await writeOverlay?.(file, drawOverlay(decoded.frame, inspection));
      await writeMask?.(file, inspector.mask(inspection, decoded.frame));
      return {
        file,
        verdict,
        reason,
        score,
        threshold,
        defects,
        delta_e: measures?.deltaE ?? null,
        part: measures?.part ?? null,
      };
    }

    const forPeople = !flags.json && process.stdout.isTTY;
    if (forPeople) console.log(row('verdict', 'score', 'threshold', 'finding', 'file'));
    const counts = { pass: 0, reject: 0, error: 0 };
    let exitCode = 0;
    let done = 0;
    for await (const [file, decoded] of readAhead(files, decode)) {
      const line = await judge(file, decoded);
      await progress.print(`${flags.json ? JSON.stringify(line) : describe(line)}\n`);
      progress.show('Inspecting', ++done, files.length);
      counts[line.verdict]++;
      exitCode = Math.max(exitCode, EXIT_CODES[line.verdict]);
    }
    progress.end();
    if (forPeople && files.length > 1)
      console.log(`\n${counts.pass} passed, ${counts.reject} rejected, ${counts.error} not judged.`);
    process.exitCode = exitCode;
  });
