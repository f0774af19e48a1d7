import type { VerdictRecord } from '../../contract/verdict-fields.js';

export { nameOf, yieldOf } from '../../quality/wording.js';

/** A code such as `no_camera`, as people would write it. */
export function inWords(code: string): string {
  return code.charAt(0).toUpperCase() + code.slice(1).replaceAll('_', ' ');
}

export const reasonOf = ({ reason, defect_kind }: Pick<VerdictRecord, 'reason' | 'defect_kind'>) =>
  reason === 'ok' ? 'No defect' : inWords(reason === 'defect' ? (defect_kind ?? reason) : reason);

export const percent = (fraction: number, digits = 0) => `${(100 * fraction).toFixed(digits)}%`;

export const rounded = (value: number | null) =>
  value === null ? '–' : value.toLocaleString(undefined, { maximumSignificantDigits: 3 });

export const counted = (count: number, thing: string) =>
  `${count.toLocaleString()} ${thing}${count === 1 ? '' : 's'}`;

export const timeOf = (epochMs: number) =>
  new Date(epochMs).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'medium', hourCycle: 'h23' });

/** Where numbers have a decimal comma, spreadsheets separate by semicolons. */
export const SEPARATOR = (0.5).toLocaleString().includes(',') ? 'semicolon' : 'comma';

/** From a field of the type datetime-local. */
export const epochMsOf = (text: string | undefined) => (text ? new Date(text).getTime() : undefined);
