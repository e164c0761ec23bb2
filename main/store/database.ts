import { createRequire } from 'node:module';
import type * as Sqlite from '@photostructure/sqlite';
import { Failure, messageOf } from '../contract/problem.ts';

export type Database = Sqlite.DatabaseSyncInstance;
export type Statement = Sqlite.StatementSyncInstance;

/** Opens a file as it is. The binding reads text only up to a NUL character, so store such text as JSON. */
export function connect(file: string, timeout: number): Database {
  // Its CommonJS build loads faster than its ES module.
  const { DatabaseSync }: typeof Sqlite = createRequire(import.meta.url)('@photostructure/sqlite');
  return new DatabaseSync(file, { timeout });
}

/** The binding keeps a file open while statements live, so the log is folded in here: then the one file is a whole backup. */
export function closeDatabase(database: Database): void {
  try {
    database.exec('PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)');
  } catch {
    // On a full disk the log stays beside the file, and is read at the next start.
  }
  database.close();
}

export function transaction<Result>(database: Database, work: () => Result): Result {
  database.exec('BEGIN IMMEDIATE');
  try {
    const result = work();
    database.exec('COMMIT');
    return result;
  } catch (error) {
    // SQLite has already rolled back after some errors, such as a full disk.
    if (database.isTransaction) database.exec('ROLLBACK');
    throw error;
  }
}

const versionOf = (database: Database): number => Number(database.prepare('PRAGMA user_version').get().user_version);

/**
 * Opens a database and brings it up to date: `migrations[n]` leads from version n to n + 1.
 * A newer or damaged file is refused and left as it is.
 */
export function openDatabase(file: string, migrations: readonly string[]): Database {
  let database: Database | undefined;
  try {
    database = connect(file, 5000);
    migrate(database, file, migrations);
    return database;
  } catch (error) {
    database?.close();
    if (error instanceof Failure) throw error;
    throw new Failure({
      code: 'database-unreadable',
      message: `${file} cannot be opened: ${messageOf(error)}.`,
      fix: 'Patchbay has not changed it. Check the disk, then restore the file from a backup or move it away to start afresh.',
    });
  }
}

function migrate(database: Database, file: string, migrations: readonly string[]): void {
  const version = versionOf(database);
  if (version > migrations.length) {
    throw new Failure({
      code: 'database-newer',
      message: `${file} has format version ${version}, and this Patchbay reads up to ${migrations.length}.`,
      fix: 'Update Patchbay. The file was not changed.',
    });
  }
  database.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON');
  if (version === migrations.length) return;
  transaction(database, () => {
    // Another process may have migrated while this one waited for the lock.
    for (const step of migrations.slice(versionOf(database))) database.exec(step);
    database.exec(`PRAGMA user_version = ${migrations.length}`);
  });
}
