import { train as trainFully } from '#dist/inspection/training/train.js';

/** A network that has hardly learnt gets little weight. Tests of other things use one, and so stay quick. */
export const QUICK_STEPS = 40;
export const QUICK = ['--steps', String(QUICK_STEPS)];

export function train(frames, options = {}, onProgress) {
  const quick = (options.method ?? 'combined') === 'combined' ? { steps: QUICK_STEPS } : {};
  return trainFully(
    frames,
    { ...options, methodOptions: { ...quick, ...options.methodOptions } },
    onProgress,
  );
}
