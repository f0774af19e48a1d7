import { parse } from 'csv-parse/sync';
import type { InspectorResult } from '../../audit/records.js';

export const MAX_RESULTS = 20_000;
const GOOD = /^(good|ok|pass(ed)?|accept(ed)?)$/i;
const DEFECTIVE = /^(bad|defect(ive)?|reject(ed)?|fail(ed)?|scrap|nok|ng|not ok)$/i;
const ID_HEAD = /^(part[\s_-]*(id)?|id|serial)$/i;
const RESULT_HEAD = /^(result|inspector|mark|status|verdict)$/i;

/** Without what keeps a spreadsheet from taking it for a number or a formula. */
const plainId = (cell: string) => /^="(.*)"$/.exec(cell)?.[1] ?? cell.replace(/^'/, '');

/** Lines of a part's id and its result, with or without a heading. Whatever stands above a heading is left out. */
export function parseResults(text: string): Pick<InspectorResult, 'part_id' | 'defective'>[] {
  if (/[\0\ufffd]/.test(text)) throw new Error('The file is not UTF-8 text. Save it as "CSV UTF-8".');
  const content = text.replace(/^\ufeff?(sep=.\r?\n)?/, '');
  // A title may have any sign, so the one that stands in the most lines counts.
  const lines = content.split(/[\r\n]/);
  const linesWith = (sign: string) => lines.filter((line) => line.includes(sign)).length;
  const [commonest] = ['\t', ';', ','].sort((a, b) => linesWith(b) - linesWith(a));
  const delimiter = 2 * linesWith(commonest) >= content.trim().split(/[\r\n]+/).length ? commonest : ' ';
  const options = {
    delimiter,
    record_delimiter: ['\r\n', '\n', '\r'],
    trim: delimiter !== ' ',
    relax_quotes: true,
    relax_column_count: true,
    info: true,
  };
  const rows = (parse(content, options) as unknown as { record: string[]; info: { lines: number } }[])
    .map(({ record, info }) => ({
      cells: delimiter === ' ' ? record.filter(Boolean) : record,
      line: info.lines,
    }))
    .filter(({ cells }) => cells.some(Boolean));
  const columnsOf = (cells: string[]) =>
    [ID_HEAD, RESULT_HEAD].map((head) => cells.findIndex((cell) => head.test(cell)));
  const isResult = (cell: string) => GOOD.test(cell) || DEFECTIVE.test(cell);
  const first = rows.findIndex(({ cells }) => cells.some(isResult) || !columnsOf(cells).includes(-1));
  const heads = columnsOf(rows.at(first)?.cells ?? []);
  const hasHeading = !heads.includes(-1);
  const [idColumn, resultColumn] = hasHeading ? heads : [0, 1];
  const entries = rows.slice(hasHeading ? first + 1 : 0);
  if (entries.length === 0)
    throw new Error('There is no result. Give a line for each part, such as "A17, defective".');
  if (entries.length > MAX_RESULTS) throw new Error(`At most ${MAX_RESULTS} results are taken at a time.`);
  return entries.map(({ cells, line }) => {
    const part_id = plainId(cells.at(idColumn) ?? '');
    const result = cells.at(resultColumn) ?? '';
    if (!part_id || part_id.length > 256 || !isResult(result))
      throw new Error(
        `Line ${line}: expected a part's id, and then "good" or "defective". Nothing was taken.`,
      );
    return { part_id, defective: DEFECTIVE.test(result) ? 1 : 0 };
  });
}
