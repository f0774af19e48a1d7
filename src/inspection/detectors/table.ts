import { z } from 'zod';
import { anisotropy } from './anisotropy/index.js';
import { combined } from './combined/index.js';
import type { Detector, OptionMeta } from './detector.js';
import { eigenfilter } from './eigenfilter/index.js';

export const DETECTORS: Record<string, Detector> = { combined, eigenfilter, anisotropy };
export const METHODS = Object.keys(DETECTORS);
export const DEFAULT_METHOD = 'combined';

/** Every option of every method. Methods that have the same option give it the same key and flag. */
export const METHOD_OPTIONS = METHODS.flatMap((method) =>
  Object.entries<z.ZodType>(DETECTORS[method].options.shape).map(([key, schema]) => ({
    method,
    key,
    ...(schema.meta() as unknown as OptionMeta),
  })),
);

/** An option that the method would ignore is a mistake that the user should hear of. */
export function parseMethodOptions(method: string, given: Record<string, unknown> = {}) {
  const { data, error } = DETECTORS[method].options.safeParse(given);
  if (data) return data;
  const [issue] = error.issues;
  const key = issue.code === 'unrecognized_keys' ? issue.keys[0] : issue.path[0];
  const offers = METHOD_OPTIONS.filter((option) => option.key === key);
  const name = offers.at(0)?.flag.split(' ')[0] ?? String(key);
  const methods = offers.map((option) => option.method).join(' or ');
  throw new Error(
    issue.code === 'unrecognized_keys'
      ? `${name} can be chosen only with the method ${methods}, not with ${method}.`
      : `${name}: ${issue.message}`,
  );
}
