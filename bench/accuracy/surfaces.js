import { join } from 'node:path';
import { openImageFolder } from '#dist/imaging/files/folder.js';
import { Inspector } from '#dist/inspection/inspector.js';
import { train } from '#dist/inspection/training/train.js';
import { listTestImages, trainingFolder } from '#dist/quality/evaluation/dataset.js';
import { evaluate } from '#dist/quality/evaluation/evaluate.js';

export const SEVEN_SETS = ['fabric-a', 'fabric-b', 'commutator', 'road', 'marble', 'wood', 'magnet'];
export const ALL_SETS = [...SEVEN_SETS, 'fabric-web'];

/** Remembers a function's results, so that sections share their training and scoring. */
function memoize(compute) {
  const results = new Map();
  return (...args) => {
    const key = JSON.stringify(args);
    if (!results.has(key)) results.set(key, compute(...args));
    return results.get(key);
  };
}

function exposed(frame, factor) {
  const white = 256 ** frame.pixels.BYTES_PER_ELEMENT - 1;
  return { ...frame, pixels: frame.pixels.map((level) => Math.min(Math.round(level * factor), white)) };
}

/** Gives a function that evaluates the named sets in turn, with training options and a factor on the light. */
export function openSurfaces(root) {
  const learn = memoize(async (set, options) =>
    train(await openImageFolder(trainingFolder(join(root, set))), options),
  );
  const score = memoize(async (set, options, exposure) => {
    const inspector = new Inspector((await learn(set, options)).model);
    const evaluation = await evaluate(await listTestImages(join(root, set)), {
      inspect: (frame) => inspector.inspect(exposure === 1 ? frame : exposed(frame, exposure)),
    });
    inspector.close();
    for (const problem of evaluation.problems) console.error(problem);
    return evaluation;
  });
  return async (sets, options = {}, exposure = 1) => {
    const evaluations = [];
    for (const set of sets) evaluations.push(await score(set, options, exposure));
    return evaluations;
  };
}
