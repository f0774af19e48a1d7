import type { Position } from '../contract/events.js';
import { comparePositions, type AuditEvent, type AuditRecord, type Gap } from './records.js';

/** An event, or a gap, which has no time, the kind `gap` and its fields as details. */
export type Incident = Omit<AuditEvent, 'at'> & { at: number | null };
export type LogItem = AuditRecord | Incident;

/** An incident lies between two verdicts. */
function positionOf(item: LogItem): Position {
  return 'seq' in item ? item : { boot_id: item.boot_id, seq: item.after_seq + 0.5 };
}

/** Both are in the log's order, and so is the result. */
export function* interleave<One extends LogItem, Other extends LogItem>(
  ones: Iterable<One>,
  others: Iterable<Other>,
): Generator<One | Other> {
  const rest = others[Symbol.iterator]();
  let next = rest.next();
  for (const one of ones) {
    for (; !next.done && comparePositions(positionOf(next.value), positionOf(one)) < 0; next = rest.next())
      yield next.value;
    yield one;
  }
  for (; !next.done; next = rest.next()) yield next.value;
}

export function incidents(events: Iterable<AuditEvent>, gaps: Gap[]): Iterable<Incident> {
  return interleave(
    events,
    gaps.map((gap) => ({
      boot_id: gap.boot_id,
      after_seq: gap.first_seq - 1,
      at: null,
      kind: 'gap',
      details: { ...gap },
    })),
  );
}

/** Leaves out the incidents before the first verdict. */
export function* fromFirstVerdict(items: Iterable<LogItem>): Generator<LogItem> {
  let hasBegun = false;
  for (const item of items) if ((hasBegun ||= 'seq' in item)) yield item;
}
