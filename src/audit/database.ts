import { join } from 'node:path';
import type { Database } from 'better-sqlite3';
import { errorCode } from '../platform/errors.js';

/** Step N takes a log from version N to N + 1. Add steps; never change one that was released. */
const MIGRATIONS = [
  `CREATE TABLE boots (
     boot_id INTEGER PRIMARY KEY,
     station TEXT NOT NULL,
     started_at INTEGER NOT NULL,
     ending TEXT CHECK (ending IN ('clean', 'unclean'))
   ) STRICT;
   CREATE TABLE recipes (hash TEXT PRIMARY KEY, bytes BLOB NOT NULL) STRICT;
   -- A recipe's last verdict; null for the end of the boot. Apart, since an update rewrites a whole row.
   CREATE TABLE recipe_uses (
     hash TEXT PRIMARY KEY REFERENCES recipes ON DELETE CASCADE,
     boot_id INTEGER NOT NULL,
     seq INTEGER
   ) STRICT, WITHOUT ROWID;
   CREATE TABLE verdicts (
     boot_id INTEGER NOT NULL,
     seq INTEGER NOT NULL,
     part_id TEXT NOT NULL,
     lot TEXT,
     verdict TEXT NOT NULL CHECK (verdict IN ('pass', 'reject', 'error')),
     reason TEXT NOT NULL,
     score REAL,
     threshold REAL,
     defect_count INTEGER NOT NULL,
     defect_kind TEXT,
     defect_x REAL,
     defect_y REAL,
     defect_width REAL,
     defect_height REAL,
     recipe TEXT NOT NULL,
     recipe_hash TEXT NOT NULL,
     captured_at INTEGER NOT NULL,
     expires_at INTEGER NOT NULL,
     latency_ms REAL NOT NULL,
     detail TEXT,
     defects TEXT NOT NULL,
     delivery TEXT NOT NULL DEFAULT 'unconfirmed' CHECK (delivery IN ('delivered', 'unconfirmed', 'not_sent')),
     evidence TEXT,
     late_verdict TEXT,
     late_score REAL,
     PRIMARY KEY (boot_id, seq)
   ) STRICT, WITHOUT ROWID;
   CREATE TABLE events (
     id INTEGER PRIMARY KEY,
     boot_id INTEGER NOT NULL,
     after_seq INTEGER NOT NULL,
     at INTEGER NOT NULL,
     kind TEXT NOT NULL,
     details TEXT NOT NULL
   ) STRICT;
   CREATE TABLE gaps (
     boot_id INTEGER NOT NULL,
     first_seq INTEGER NOT NULL,
     last_boot_id INTEGER NOT NULL,
     last_seq INTEGER,
     cause TEXT NOT NULL,
     PRIMARY KEY (boot_id, first_seq, cause)
   ) STRICT, WITHOUT ROWID;`,
];

/** Each commit writes whole pages, so small ones spare the card. */
export const PAGE_BYTES = 2048;
const CACHE_KIB = 1000;

export function databasePath(dataDir: string): string {
  return join(dataDir, 'audit.db');
}

export function isCorruption(error: unknown): boolean {
  return /^SQLITE_(CORRUPT|NOTADB)/.test(errorCode(error));
}

/** Gives the log's version, which is 0 for an empty file. */
export function prepareForReading(database: Database): number {
  const version = database.pragma('user_version', { simple: true }) as number;
  if (version > MIGRATIONS.length) {
    throw new Error(`it has version ${version}, and this Flawline knows up to ${MIGRATIONS.length}`);
  }
  database.pragma(`cache_size = -${CACHE_KIB}`);
  return version;
}

/** Creates the log, or brings it up to date. */
export function prepareForWriting(database: Database): void {
  const version = prepareForReading(database);
  if (version === 0) {
    database.pragma(`page_size = ${PAGE_BYTES}`);
    database.pragma('auto_vacuum = INCREMENTAL');
  }
  database.pragma('journal_mode = WAL');
  // Commits do not wait for the disk: `WalSync` follows them.
  database.pragma('synchronous = NORMAL');
  if (version === MIGRATIONS.length) return;
  database.transaction(() => {
    for (const step of MIGRATIONS.slice(version)) database.exec(step);
    database.pragma(`user_version = ${MIGRATIONS.length}`);
  })();
}
