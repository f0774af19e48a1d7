import { join } from 'node:path';
import { openImageFolder } from '#dist/imaging/files/folder.js';
import { Inspector } from '#dist/inspection/inspector.js';
import { train } from '#dist/inspection/training/train.js';
import { tune } from '#dist/inspection/training/tune.js';
import { listTestImages, trainingFolder } from '#dist/quality/evaluation/dataset.js';
import { evaluate } from '#dist/quality/evaluation/evaluate.js';

export const SEVEN_SETS = ['fabric-a', 'fabric-b', 'commutator', 'road', 'marble', 'wood', 'magnet'];
export const ELEVEN_SETS = [...SEVEN_SETS, 'mesh', 'nanofibre', 'ball-screw', 'solar-poly'];
export const ALL_SETS = [...ELEVEN_SETS, 'fabric-web', 'paper'];

export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const mean = (values) => sum(values) / values.length;
export const caughtOf = ({ escapes }) => (escapes.total - escapes.count) / escapes.total;
export const pooledRejects = (evaluations) =>
  sum(evaluations.map((one) => one.falseRejects.count)) /
  sum(evaluations.map((one) => one.falseRejects.total));
export const unmasked = (images) => images.map((image) => ({ ...image, maskPath: undefined }));

/** Remembers a function's results, so that sections share their training and scoring. */
function memoize(compute) {
  const results = new Map();
  return (...args) => {
    const key = JSON.stringify(args);
    if (!results.has(key)) results.set(key, compute(...args));
    return results.get(key);
  };
}

/** The sets in a folder. `options` are those of training. */
export function openSurfaces(root) {
  const goodFrames = (set) => openImageFolder(trainingFolder(join(root, set)));
  const tests = (set) => listTestImages(join(root, set));
  const learn = memoize(async (set, options) => train(await goodFrames(set), options));
  // Tuning gives the threshold that training with that rate would.
  const model = async (set, { falseRejectRate = 0.01, ...options } = {}) =>
    (await tune((await learn(set, options)).model, { falseRejectRate })).model;

  /** Evaluates a model on test images, each after `change`. */
  async function judge(judging, images, change = (frame) => frame) {
    const inspector = new Inspector(judging);
    const evaluation = await evaluate(images, { inspect: (frame) => inspector.inspect(change(frame)) });
    inspector.close();
    for (const problem of evaluation.problems) console.error(problem);
    return evaluation;
  }
  const score = memoize(async (set, options) => judge(await model(set, options), await tests(set)));

  async function evaluateSets(sets, options = {}) {
    const evaluations = [];
    for (const set of sets) evaluations.push(await score(set, options));
    return evaluations;
  }
  return { goodFrames, tests, learn, model, judge, evaluateSets };
}
