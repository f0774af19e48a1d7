import type { Database } from 'better-sqlite3';
import { VERDICT_COLUMNS } from './database.js';
import type { Batch, Gap, LastRun } from './records.js';
import { RowWriter } from './row-writer.js';

const ENTRY_COLUMNS = VERDICT_COLUMNS.filter(({ stage }) => stage !== 'amended').map(({ name }) => name);
const AMENDED_COLUMNS = VERDICT_COLUMNS.filter(({ stage }) => stage === 'amended').map(({ name }) => name);
const NO_AMENDMENT = Object.fromEntries(AMENDED_COLUMNS.map((name) => [name, null]));

/** Of a row of `boots`: its last verdict that is in the log or in a gap. */
const LAST_SEQ = `max(
  coalesce((SELECT max(seq) FROM verdicts WHERE boot_id = boots.boot_id), 0),
  coalesce((SELECT max(last_seq) FROM gaps WHERE last_boot_id = boots.boot_id), 0))`;

export function lastBootId(database: Database): number {
  return database.prepare<[], number | null>('SELECT max(boot_id) FROM boots').pluck().get() ?? 0;
}

/** How far the log has got. */
interface Progress {
  /** Every verdict up to this one is in the log or in a gap. */
  seq: number;
  recipeHash: string;
}

/** Writes one boot's records to one database, and records as a gap whatever it is not given. */
export class BootWriter {
  private readonly rows: RowWriter;
  private readonly statements;
  private progress: Progress = { seq: 0, recipeHash: '' };

  /**
   * If this log takes over from a damaged one, `setAsideSeq` is this boot's last verdict in that.
   * One that has this boot already is continued.
   */
  constructor(
    private readonly database: Database,
    private readonly bootId: number,
    station: string,
    setAsideSeq: number | undefined,
  ) {
    this.rows = new RowWriter(database);
    const updates = AMENDED_COLUMNS.map((name) => `${name} = coalesce(@${name}, ${name})`);
    this.statements = {
      recipe: database.prepare('INSERT OR IGNORE INTO recipes VALUES (?, ?)'),
      use: database.prepare('REPLACE INTO recipe_uses VALUES (?, ?, NULL)'),
      endUse: database.prepare('UPDATE recipe_uses SET seq = ? WHERE hash = ?'),
      entry: database.prepare(
        `INSERT INTO verdicts (${ENTRY_COLUMNS.join()}) VALUES (@${ENTRY_COLUMNS.join(', @')})`,
      ),
      event: database.prepare('INSERT INTO events VALUES (NULL, @boot_id, @after_seq, @at, @kind, @details)'),
      amendment: database.prepare(`UPDATE verdicts SET ${updates.join()} WHERE boot_id = ? AND seq = @seq`),
      gap: database.prepare('INSERT INTO gaps VALUES (?, ?, ?, ?, ?)'),
    };
    this.writeAtomically = database.transaction(this.writeAtomically);
    if (lastBootId(database) === bootId) this.progress = this.resumeBoot();
    else database.transaction(() => this.beginBoot(station, setAsideSeq)).immediate();
  }

  get accountedSeq(): number {
    return this.progress.seq;
  }

  lastRun(): LastRun {
    const partId = this.database
      .prepare<[], string>('SELECT part_id FROM verdicts ORDER BY boot_id DESC, seq DESC LIMIT 1')
      .pluck()
      .get();
    return { roll: this.rows.runningRoll(), partId };
  }

  write(batch: Batch): void {
    this.progress = this.writeAtomically(batch);
  }

  endBoot(): void {
    this.database.prepare(`UPDATE boots SET ending = 'clean' WHERE boot_id = ?`).run(this.bootId);
  }

  private readonly writeAtomically = ({
    recipes,
    entries,
    events,
    amendments,
    rows,
    lastSeq,
  }: Batch): Progress => {
    const { statements, bootId } = this;
    let { seq, recipeHash } = this.progress;
    for (const entry of entries) {
      if (entry.recipe_hash !== recipeHash) {
        statements.endUse.run(seq, recipeHash);
        recipeHash = entry.recipe_hash;
        if (recipeHash) {
          statements.recipe.run(recipeHash, recipes.get(recipeHash));
          statements.use.run(recipeHash, bootId);
        }
      }
      this.recordGap(seq + 1, entry.seq - 1, 'not_written');
      statements.entry.run({
        ...entry,
        defects: JSON.stringify(entry.defects),
        hidden: entry.hidden && JSON.stringify(entry.hidden),
      });
      seq = entry.seq;
    }
    this.recordGap(seq + 1, lastSeq, 'not_written');
    for (const event of events) statements.event.run(event);
    for (const amendment of amendments) statements.amendment.run(bootId, { ...NO_AMENDMENT, ...amendment });
    for (const record of rows.values()) this.rows.write(record);
    return { seq: lastSeq, recipeHash };
  };

  private recordGap(firstSeq: number, lastSeq: number, cause: Gap['cause']): void {
    if (firstSeq <= lastSeq) this.statements.gap.run(this.bootId, firstSeq, this.bootId, lastSeq, cause);
  }

  private resumeBoot(): Progress {
    const seq = this.database
      .prepare<[], number>(`SELECT ${LAST_SEQ} FROM boots ORDER BY boot_id DESC LIMIT 1`)
      .pluck()
      .get();
    return { seq: seq ?? 0, recipeHash: '' };
  }

  private beginBoot(station: string, setAsideSeq: number | undefined): void {
    const { database, bootId } = this;
    database.exec(`
      INSERT INTO gaps
        SELECT boot_id, 1 + ${LAST_SEQ}, boot_id, NULL, 'unclean_stop'
        FROM boots WHERE ending IS NULL;
      UPDATE boots SET ending = 'unclean' WHERE ending IS NULL;`);
    const firstUnknown = lastBootId(database) + 1;
    const cause = setAsideSeq === undefined ? 'not_written' : 'set_aside';
    if (firstUnknown < bootId) this.statements.gap.run(firstUnknown, 1, bootId - 1, null, cause);
    this.progress.seq = setAsideSeq ?? 0;
    this.recordGap(1, this.progress.seq, 'set_aside');
    database.prepare('INSERT INTO boots VALUES (?, ?, ?, NULL)').run(bootId, station, Date.now());
  }
}
