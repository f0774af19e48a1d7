import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import Database from 'better-sqlite3';
import { gapText, OAK, openReader, openRecording, readLog } from '../../support/recording.js';
import { scratchFolder } from '../../support/scratch.js';
import { waitFor } from '../../support/wait.js';

async function usedFolder(t) {
  const dataDir = scratchFolder();
  for (let boot = 1; boot <= 2; boot++) {
    const { addMany, close } = await openRecording(t, dataDir);
    await addMany(500);
    await close();
  }
  return { dataDir, path: join(dataDir, 'audit.db') };
}

const DAMAGES = {
  'a garbled header': (bytes) => bytes.fill(7, 0, 100),
  'garbled pages': (bytes) => bytes.fill(7, bytes.length >> 1, (bytes.length >> 1) + 5000),
  'a lost end': (bytes) => bytes.subarray(0, bytes.length >> 1),
};

for (const [name, damage] of Object.entries(DAMAGES)) {
  test(`a log with ${name} is set aside as it is, and boot_id still rises`, async (t) => {
    const { dataDir, path } = await usedFolder(t);
    const damaged = damage(readFileSync(path));
    writeFileSync(path, damaged);
    const { add, warnings, close } = await openRecording(t, dataDir);
    add();
    await close();

    const { records, events, gaps } = readLog(dataDir);
    assert.deepEqual(
      records.map(({ boot_id, seq }) => [boot_id, seq]),
      [[3, 1]],
    );
    assert.deepEqual(gaps.map(gapText), ['1:1-2:end set_aside']);
    assert.equal(events[0].kind, 'log_set_aside');
    assert.ok(readFileSync(join(dataDir, events[0].details.folder, 'audit.db')).equals(damaged));
    assert.deepEqual(
      [...warnings.keys()].filter((warning) => warning.startsWith('audit')),
      ['audit_set_aside'],
    );
  });
}

test('a log that is damaged while in use is set aside, and the new one has the recipe', async (t) => {
  const dataDir = scratchFolder();
  const path = join(dataDir, 'audit.db');
  const { add, addMany, recorder, close } = await openRecording(t, dataDir);
  await addMany(500);
  const other = new Database(path);
  await waitFor('a checkpoint', () => other.pragma('wal_checkpoint(TRUNCATE)', { simple: true }) === 0);
  other.close();
  // From another process: closing the file in this one would drop SQLite's locks on it.
  execFileSync('dd', [
    'if=/dev/zero',
    `of=${path}`,
    'bs=2048',
    'seek=1',
    'count=1000',
    'conv=notrunc',
    'status=none',
  ]);
  const verdict = add();
  await recorder.drain();
  await close();

  const log = readLog(dataDir);
  assert.deepEqual(
    log.records.map(({ seq }) => seq),
    [verdict.seq],
  );
  assert.deepEqual(log.gaps.map(gapText), ['1:1-1:500 set_aside']);
  assert.ok(statSync(join(dataDir, 'set-aside/1/audit.db')).size > 0);
  assert.deepEqual(openReader(t, dataDir).recipeBytes('abc'), OAK.bytes);
});

test('a log that is taken away while in use is begun again', async (t) => {
  const dataDir = scratchFolder();
  const { add, addMany, warnings, close } = await openRecording(t, dataDir);
  await addMany(5);
  rmSync(join(dataDir, 'audit.db'));
  await waitFor('the warning', () => warnings.has('audit_failing'));
  add();
  await close();
  const { records, gaps } = readLog(dataDir);
  assert.deepEqual([records.map(({ seq }) => seq), gaps.map(gapText)], [[6], ['1:1-1:5 not_written']]);
});

test('boot_id rises without its file, and without both that and the log', async (t) => {
  const { dataDir, path } = await usedFolder(t);
  const bootAfter = async (...spoiled) => {
    for (const file of spoiled) writeFileSync(file, 'spoiled'.repeat(100));
    const { recorder, close } = await openRecording(t, dataDir);
    await close();
    return recorder.bootId;
  };
  assert.equal(await bootAfter(join(dataDir, 'boot-id')), 3);
  const leapt = await bootAfter(join(dataDir, 'boot-id'), path);
  assert.ok(leapt > 3);
  assert.equal(await bootAfter(path), leapt + 1);
  assert.ok(statSync(join(dataDir, 'set-aside/2/audit.db')), 'each damaged log has its own folder');
});

test('a log from a later release is refused, and left alone', async (t) => {
  const dataDir = scratchFolder();
  const path = join(dataDir, 'audit.db');
  new Database(path).exec('PRAGMA user_version = 99').close();
  const before = readFileSync(path);
  await assert.rejects(openRecording(t, dataDir), /version 99/);
  assert.throws(() => readLog(dataDir), /version 99/);
  assert.deepEqual(readFileSync(path), before);
});

test('a data folder serves one station at a time', async (t) => {
  const dataDir = scratchFolder();
  const first = await openRecording(t, dataDir);
  await assert.rejects(openRecording(t, dataDir), /Another station is using the data folder/);
  await first.close();
  assert.equal((await openRecording(t, dataDir)).recorder.bootId, 2);
  assert.deepEqual(readLog(dataDir).gaps, []);
});
