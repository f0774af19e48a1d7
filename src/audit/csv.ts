import { stringify, type Options, type Stringifier } from 'csv-stringify';
import { VERDICT_FIELDS } from '../contract/verdict-fields.js';
import type { Incident } from './timeline.js';

export const VERDICT_CSV_COLUMNS = VERDICT_FIELDS.map(({ name }) => name).filter(
  (name) => !['ok', 'defects', 'hidden'].includes(name),
);
export const INCIDENT_CSV_COLUMNS = [
  'boot_id',
  'after_seq',
  'at',
  'kind',
  'details',
] satisfies (keyof Incident)[];

/** A spreadsheet that separates by semicolons writes a decimal comma. */
export const SPREADSHEETS = ['comma', 'semicolon'] as const;
export type Spreadsheet = (typeof SPREADSHEETS)[number];

const TIME_COLUMN = /(^|_)at$/;
/** A formula that would start a cell of its own in a spreadsheet that splits at another sign. */
const HIDDEN_FORMULA = /([;\t])(?=[\s"]*[=+@-])/g;
const PLAIN_INTEGER = /^(0|[1-9]\d{0,10})$/;
const LOOKS_LIKE_A_VALUE =
  /^([\d.,(]|[+-]\d|true$|false$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[\s\d/.-]+$)/i;
const HARMLESS = /^[\w .:/()%+-]{1,200}$/;

/** `007`, `12E3` and `3-12` would turn into numbers and dates. As a formula of one text they stay as they are. */
function castText(text: string, spreadsheet: Spreadsheet | undefined) {
  const wouldChange = spreadsheet && LOOKS_LIKE_A_VALUE.test(text) && !PLAIN_INTEGER.test(text);
  if (wouldChange && HARMLESS.test(text)) return { value: `="${text}"`, escape_formulas: false };
  const hidden = spreadsheet === 'semicolon' ? /([,\t])(?=[\s"]*[=+@-])/g : HIDDEN_FORMULA;
  return `${wouldChange ? "'" : ''}${text.replace(hidden, "$1'")}`;
}

/** For CSV in which a spreadsheet runs nothing. With `spreadsheet`, it also leaves every id as it is. */
export function csvOptions(columns: string[], spreadsheet?: Spreadsheet, startsFile = true): Options {
  const hasSemicolons = spreadsheet === 'semicolon';
  return {
    header: startsFile,
    columns,
    delimiter: hasSemicolons ? ';' : ',',
    // Without the mark, Excel does not read it as UTF-8.
    bom: startsFile,
    record_delimiter: 'windows',
    quoted_string: true,
    escape_formulas: true,
    cast: {
      string: (text) => castText(text, spreadsheet),
      number(value, { column }) {
        if (TIME_COLUMN.test(String(column))) return new Date(value).toISOString();
        return {
          value: hasSemicolons ? String(value).replace('.', ',') : String(value),
          escape_formulas: false,
        };
      },
    },
  };
}

export const toCsv = (...settings: Parameters<typeof csvOptions>): Stringifier =>
  stringify(csvOptions(...settings));
