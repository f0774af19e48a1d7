import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import Database from 'better-sqlite3';
import { syncPath } from '../platform/durable-write.js';
import { errorCode } from '../platform/errors.js';
import { databasePath } from './database.js';

/** A killed station's log takes a moment to close. */
const LOCK_WAIT_MS = 2000;
const BOOT_ID_DIGITS = 15;
const SET_ASIDE = 'set-aside';

export function fileBytes(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

/** Node has no file locks, and SQLite's ends with the process, however that dies. Close the result to unlock. */
export function lockFolder(dataDir: string): { close(): unknown } {
  try {
    mkdirSync(dataDir, { recursive: true });
    const lock = new Database(join(dataDir, 'station.lock'), { timeout: LOCK_WAIT_MS });
    return lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
  } catch (cause) {
    throw new Error(
      errorCode(cause) === 'SQLITE_BUSY'
        ? `Another station is using the data folder ${dataDir}. Give each its own data_dir.`
        : `Cannot use the data folder ${dataDir}: ${(cause as Error).message}`,
      { cause },
    );
  }
}

/**
 * Counts boots outside the log, so that they rise when that is lost. The file is overwritten in place,
 * which works on a full disk. `loggedBootId` is undefined if the log cannot tell.
 */
export function claimBootId(dataDir: string, loggedBootId: number | undefined): number {
  const path = join(dataDir, 'boot-id');
  try {
    writeFileSync(path, '', { flag: 'a' });
    const digits = new RegExp(`^\\d{${BOOT_ID_DIGITS}}`).exec(readFileSync(path, 'latin1'));
    // With both lost, the time in seconds is above any count of boots.
    const counted = digits ? Number(digits[0]) : (loggedBootId ?? Math.floor(Date.now() / 1000));
    const bootId = Math.max(counted, loggedBootId ?? 0) + 1;
    writeFileSync(path, `${String(bootId).padStart(BOOT_ID_DIGITS, '0')}\n`, { flag: 'r+', flush: true });
    syncPath(dataDir);
    return bootId;
  } catch (cause) {
    throw new Error(`Cannot count this start in ${path}: ${(cause as Error).message}`, { cause });
  }
}

/** Moves the log's files to a new folder, and gives that, relative to the data folder. */
export function setLogAside(dataDir: string): string {
  let count = 1;
  while (existsSync(join(dataDir, SET_ASIDE, String(count)))) count++;
  const folder = join(SET_ASIDE, String(count));
  mkdirSync(join(dataDir, folder), { recursive: true });
  // The database goes last: SQLite deletes a WAL that it finds without one.
  for (const path of ['-wal', '-shm', ''].map((suffix) => databasePath(dataDir) + suffix)) {
    if (existsSync(path)) renameSync(path, join(dataDir, folder, basename(path)));
  }
  return folder;
}

export function setAsideBytes(dataDir: string): number {
  const folder = join(dataDir, SET_ASIDE);
  if (!existsSync(folder)) return 0;
  return readdirSync(folder, { recursive: true, encoding: 'utf8' }).reduce(
    (sum, name) => sum + fileBytes(join(folder, name)),
    0,
  );
}
