import Database from 'better-sqlite3';
import { loadFailure } from './load-failure.js';

/** better-sqlite3 loads its addon with the first database, where a failure would be blamed on the file. */
export function loadSqlite(): void {
  try {
    new Database(':memory:').close();
  } catch (cause) {
    throw loadFailure("SQLite's native addon (better-sqlite3)", cause);
  }
}
