import type { AuditRecord, Gap } from './records.js';
import type { Replayed } from './replay.js';
import type { Incident, LogItem } from './timeline.js';

const COLUMNS: [title: string, width: number, cell: (record: AuditRecord) => string][] = [
  ['TIME', 24, (record) => new Date(record.captured_at).toISOString()],
  ['BOOT', 4, (record) => String(record.boot_id)],
  ['SEQ', 7, (record) => String(record.seq)],
  ['PART', 10, (record) => record.part_id],
  ['VERDICT', 7, (record) => record.verdict],
  ['REASON', 19, (record) => record.reason],
  ['SCORE', 8, (record) => record.score?.toFixed(2) ?? '-'],
  ['RECIPE', 10, (record) => record.recipe],
  ['DELIVERY', 11, (record) => record.delivery],
  ['PICTURE', 0, (record) => record.evidence ?? '-'],
];

const GAP_CAUSES: Record<Gap['cause'], string> = {
  unclean_stop: 'are missing, if there were any: the station did not stop cleanly',
  not_written: 'could not be written to this log',
  set_aside: 'were in a damaged log, which is set aside',
  deleted: 'were deleted to stay within the budget, except those whose picture is kept',
};

/** A part id comes from the line, and must not move the cursor or forge a row. */
function printable(line: string): string {
  return `${line.replace(/\p{Cc}/gu, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, '0')}`)}\n`;
}

function row(cells: string[]): string {
  const padded = cells.map((cell, index) => cell.padEnd(COLUMNS[index][1]));
  return printable(padded.join('  ').trimEnd());
}

function incidentRow({ at, boot_id, kind, details }: Incident): string {
  if (at === null) return row(['-', String(boot_id), '-', describeGap(details as unknown as Gap)]);
  return row([new Date(at).toISOString(), String(boot_id), '-', `${kind} ${JSON.stringify(details)}`]);
}

export function* tableLines(items: Iterable<LogItem>): Generator<string> {
  yield row(COLUMNS.map(([title]) => title));
  for (const item of items)
    yield 'seq' in item ? row(COLUMNS.map(([, , cell]) => cell(item))) : incidentRow(item);
}

export function* jsonLines(items: Iterable<LogItem>): Generator<string> {
  for (const item of items) yield `${JSON.stringify(item)}\n`;
}

export function describeGap({ boot_id, first_seq, last_boot_id, last_seq, cause }: Gap): string {
  const first = boot_id === last_boot_id ? first_seq : `${first_seq} of boot ${boot_id}`;
  return `Gap: verdicts ${first} to ${last_seq ?? 'the end'} of boot ${last_boot_id} ${GAP_CAUSES[cause]}.`;
}

type Inspected = Exclude<Replayed, { problem: string }>;

function outcomeOf({ verdict, reason, score, threshold }: AuditRecord | Inspected['inspection']) {
  return { verdict, reason, score, threshold };
}

export function replayJsonLine({ record, inspection, changed }: Inspected): string {
  const { boot_id, seq, part_id, evidence } = record;
  const now = { ...outcomeOf(inspection), defects: inspection.defects };
  return `${JSON.stringify({ boot_id, seq, part_id, evidence, changed, was: outcomeOf(record), now })}\n`;
}

export function replayLine({ record, inspection }: Inspected): string {
  const [was, now] = [record, inspection].map(
    ({ verdict, reason, score }) => `${verdict} (${reason}, ${score?.toFixed(2) ?? '-'})`,
  );
  return printable(`${record.part_id}: ${was} -> ${now}  ${String(record.evidence)}`);
}
