import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import Database from 'better-sqlite3';
import type { Position } from '../contract/events.js';
import { millimetreFields } from '../contract/verdict-fields.js';
import type { Defect } from '../contract/verdict.js';
import { readImage } from '../imaging/files/read.js';
import type { Frame } from '../imaging/frame.js';
import { loadSqlite } from '../platform/sqlite.js';
import { databasePath, prepareForReading } from './database.js';
import {
  BEGINNING,
  isBefore,
  type AuditEvent,
  type AuditRecord,
  type Gap,
  type InspectorResult,
  type StoredEvent,
} from './records.js';
import { RollReader } from './roll-reader.js';
import {
  candidateRanges,
  END,
  matching,
  partFinder,
  startOf,
  tally,
  type AuditFilter,
  type Tally,
} from './search.js';

/**
 * No read looks at more rows than this. One left open by a slow consumer would make the daemon's WAL grow,
 * and a long one would hold up the event loop.
 */
const STRETCH_ROWS = 1000;
const RECORDS = 'SELECT station, verdicts.* FROM verdicts CROSS JOIN boots USING (boot_id)';

export interface AuditPage {
  /** Newest first. */
  records: AuditRecord[];
  /** The `before` of the next page, or null if this is the last. */
  next: Position | null;
}

type Row = Omit<AuditRecord, 'ok' | 'defects' | 'hidden'> & { defects: string; hidden: string | null };

/** Reads a log, also while a station writes to it. It stays on the file that it opened: keep it for one job. */
export class AuditReader {
  private readonly database: Database.Database;
  private byPosition: Database.Statement<number[], Row> | undefined;

  constructor(private readonly dataDir: string) {
    const path = databasePath(dataDir);
    if (!existsSync(path)) throw new Error(`There is no audit log at ${path}: has the station run yet?`);
    loadSqlite();
    let database: Database.Database | undefined;
    try {
      this.database = database = new Database(path, { readonly: true });
      prepareForReading(database);
    } catch (cause) {
      database?.close();
      throw new Error(`Cannot open the audit log ${path}: ${(cause as Error).message}`, { cause });
    }
  }

  get rolls(): RollReader {
    return new RollReader(this.database);
  }

  /** Oldest first, up to the newest at the time of the call. With `last`, only the newest so many. */
  *records({ last, ...filter }: AuditFilter & { last?: number } = {}): Generator<AuditRecord> {
    const newest = this.database
      .prepare<[], Position>('SELECT boot_id, seq FROM verdicts ORDER BY boot_id DESC, seq DESC LIMIT 1')
      .get();
    if (!newest) return;
    const after = last === undefined ? BEGINNING : this.skippedForLast(filter, newest, last);
    for (const stretch of this.stretches(filter, after, newest)) yield* stretch;
  }

  /** Leaves the event loop free, however far it must search. */
  async page(filter: AuditFilter, limit: number, before: Position = END): Promise<AuditPage> {
    const records: AuditRecord[] = [];
    for (const stretch of this.stretches(filter, before, BEGINNING)) {
      for (const record of stretch) {
        if (records.length < limit) records.push(record);
        else return { records, next: { boot_id: records[limit - 1].boot_id, seq: records[limit - 1].seq } };
      }
      await nextTurn();
    }
    return { records, next: null };
  }

  /** When the nearest verdict on this side of a position was captured. */
  timeBeside({ boot_id, seq }: Position, side: 'before' | 'after'): number | undefined {
    const [beyond, order] = side === 'after' ? ['>', 'ASC'] : ['<', 'DESC'];
    const nearest = `SELECT captured_at FROM verdicts WHERE (boot_id, seq) ${beyond} (?, ?) ORDER BY boot_id ${order}, seq ${order} LIMIT 1`;
    return this.database.prepare<number[], number>(nearest).pluck().get(boot_id, seq);
  }

  count(filter: AuditFilter): number {
    if (!filter.kept) return this.tally(filter).reduce((sum, { count }) => sum + count, 0);
    return this.database
      .prepare<[object], string>(`SELECT evidence FROM verdicts WHERE ${matching(filter)}`)
      .pluck()
      .all(filter)
      .filter((path) => this.exists(path)).length;
  }

  tally(filter: AuditFilter, originMs?: number, periodMs?: number): Tally[] {
    return tally(this.database, filter, originMs, periodMs);
  }

  /** The newest so many, each with its part's verdicts. */
  *inspectorResults(limit: number): Generator<InspectorResult & { records: AuditRecord[] }> {
    const find = partFinder(this.database);
    for (const result of this.database
      .prepare<[number], InspectorResult>('SELECT * FROM inspector_results ORDER BY rowid DESC LIMIT ?')
      .all(limit)) {
      const records = find(result.part_id).map((position) => this.record(position));
      yield {
        ...result,
        records: records.filter((record): record is AuditRecord => record?.part_id === result.part_id),
      };
    }
  }

  /** Each with the times of its first and last record. */
  boots(): { boot_id: number; started_at: number; last_at: number | null }[] {
    const lastAt = 'SELECT captured_at FROM verdicts WHERE boot_id = boots.boot_id ORDER BY seq DESC LIMIT 1';
    return this.database
      .prepare<[], { boot_id: number; started_at: number; last_at: number | null }>(
        `SELECT boot_id, started_at, (${lastAt}) AS last_at FROM boots ORDER BY boot_id`,
      )
      .all();
  }

  /** The events that somebody asked for, newest first, from below the id `before`. */
  changes(limit: number, before = Number.MAX_SAFE_INTEGER): (AuditEvent & { id: number })[] {
    return this.database
      .prepare<number[], StoredEvent & { id: number }>(
        `SELECT * FROM events WHERE id < ? AND details ->> 'by' IS NOT NULL ORDER BY id DESC LIMIT ?`,
      )
      .all(before, limit)
      .map((event) => ({ ...event, details: JSON.parse(event.details) as AuditEvent['details'] }));
  }

  /** Writes a whole and consistent copy, also while a station writes. */
  copyTo(path: string): void {
    this.database.prepare('VACUUM main INTO ?').run(path);
  }

  record({ boot_id, seq }: Position): AuditRecord | undefined {
    this.byPosition ??= this.database.prepare(`${RECORDS} WHERE verdicts.boot_id = ? AND seq = ?`);
    const row = this.byPosition.get(boot_id, seq);
    return row && this.toRecord(row);
  }

  /** The pixels that were judged, unless they were not kept or have been deleted. */
  async frame({ evidence }: AuditRecord): Promise<Frame | undefined> {
    if (evidence === null) return undefined;
    return readImage(join(this.dataDir, evidence)).catch((error: unknown) => {
      if (this.exists(evidence)) throw error;
      return undefined;
    });
  }

  /** Oldest first. */
  *events({ since = -Infinity, until = Infinity }: AuditFilter = {}): Generator<AuditEvent> {
    const stretch = this.database.prepare<[number], StoredEvent & { id: number }>(
      `SELECT * FROM events WHERE id > ? ORDER BY id LIMIT ${STRETCH_ROWS}`,
    );
    for (let afterId = 0, rows = stretch.all(0); rows.length > 0; rows = stretch.all(afterId)) {
      for (const { id, details, ...event } of rows) {
        afterId = id;
        if (event.at >= since && event.at < until)
          yield { ...event, details: JSON.parse(details) as AuditEvent['details'] };
      }
    }
  }

  gaps(): Gap[] {
    return this.database.prepare<[], Gap>('SELECT * FROM gaps ORDER BY boot_id, first_seq').all();
  }

  /** The recipe file that the verdicts with this `recipe_hash` were made with. */
  recipeBytes(hash: string): Buffer | undefined {
    return this.database
      .prepare<[string], Buffer>('SELECT bytes FROM recipes WHERE hash = ?')
      .pluck()
      .get(hash);
  }

  close(): void {
    this.database.close();
  }

  private skippedForLast(filter: AuditFilter, newest: Position, last: number): Position {
    let count = 0;
    for (const stretch of this.stretches(filter, { ...newest, seq: newest.seq + 1 }, BEGINNING)) {
      for (const record of stretch) if (++count > last) return record;
    }
    return BEGINNING;
  }

  /** The matches beyond `start`, up to and with `end`, in whichever direction that lies. */
  private *stretches(filter: AuditFilter, start: Position, end: Position): Generator<Iterable<AuditRecord>> {
    const isForward = isBefore(start, end);
    const [beyond, within, order] = isForward ? ['>', '<=', 'ASC'] : ['<', '>=', 'DESC'];
    const range = `(verdicts.boot_id, seq) ${beyond} (?, ?) AND (verdicts.boot_id, seq) ${within} (?, ?)`;
    const sorted = `ORDER BY verdicts.boot_id ${order}, seq ${order}`;
    const edge = this.database.prepare<number[], Position>(
      `SELECT boot_id, seq FROM verdicts WHERE ${range} ${sorted} LIMIT 1 OFFSET ${STRETCH_ROWS - 1}`,
    );
    const rows = this.database.prepare<unknown[], Row>(
      `${RECORDS} WHERE ${range} AND ${matching(filter)} ${sorted}`,
    );
    const comesFirst = (one: Position, other: Position) =>
      isForward ? isBefore(one, other) : isBefore(other, one);
    const next = (position: Position) => ({ boot_id: position.boot_id, seq: position.seq + 1 });
    const candidates = candidateRanges(this.database, filter);
    for (const candidate of isForward ? candidates : candidates.reverse()) {
      const [opening, closing] = isForward
        ? [startOf(candidate), candidate]
        : [next(candidate), next(startOf(candidate))];
      const last = comesFirst(closing, end) ? closing : end;
      for (
        let from: Position | undefined = comesFirst(opening, start) ? start : opening;
        from && comesFirst(from, last);
      ) {
        const to: Position | undefined = edge.get(from.boot_id, from.seq, last.boot_id, last.seq);
        const { boot_id, seq } = to ?? last;
        yield this.toRecords(rows.all(from.boot_id, from.seq, boot_id, seq, filter), filter);
        from = to;
      }
    }
  }

  private *toRecords(rows: Row[], { kept }: AuditFilter): Generator<AuditRecord> {
    for (const row of rows) {
      const record = this.toRecord(row);
      if (!kept || record.evidence !== null) yield record;
    }
  }

  private toRecord(row: Row): AuditRecord {
    const defects = JSON.parse(row.defects) as Defect[];
    return {
      ...row,
      ...millimetreFields(defects.at(0)),
      ok: row.verdict === 'pass',
      defects,
      hidden: JSON.parse(row.hidden ?? 'null') as AuditRecord['hidden'],
      // Deleting a picture does not rewrite its verdict.
      evidence: row.evidence !== null && this.exists(row.evidence) ? row.evidence : null,
    };
  }

  private exists(evidence: string): boolean {
    return existsSync(join(this.dataDir, evidence));
  }
}
