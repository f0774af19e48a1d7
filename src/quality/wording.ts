/* What the console and the printable pages must say alike. */

/** The log tells the console's users from those on the line by a prefix. */
export const nameOf = (by: string) => by.replace(/^console:/, '');

/** Rounded down, so that one reject among many parts is not 100%. */
export const yieldOf = (counts: { yield: number | null }) =>
  counts.yield === null ? '–' : `${Math.floor(10_000 * counts.yield + 1e-9) / 100}%`;
