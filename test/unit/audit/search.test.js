import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import Database from 'better-sqlite3';
import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { parseHTML } from 'linkedom';
import { csvOptions } from '#dist/audit/csv.js';
import { Pruner } from '#dist/audit/pruner.js';
import { Summariser } from '#dist/audit/summaries.js';
import { readProduction } from '#dist/quality/production/report.js';
import { runCli } from '../../support/cli.js';
import { surface } from '../../support/frames.js';
import { fillLog, START_MS } from '../../support/filled-log.js';
import { openReader, openRecording, readLog } from '../../support/recording.js';
import { scratchFolder } from '../../support/scratch.js';

const MINUTE_MS = 60_000;
const key = ({ boot_id, seq }) => `${boot_id}-${seq}`;

const HOLDS = {
  since: (record, since) => record.captured_at >= since,
  until: (record, until) => record.captured_at < until,
  verdict: (record, verdict) => record.verdict === verdict,
  part: (record, part) => record.part_id === part,
  lot: (record, lot) => record.lot === lot,
  recipe: (record, recipe) => [record.recipe, record.recipe_hash].includes(recipe),
  kind: (record, kind) => record.defects.some((defect) => defect.kind === kind),
};

test('with summaries, also after deletions and a step of the clock, a search finds and counts what a full read does', async (t) => {
  const dataDir = scratchFolder();
  fillLog(dataDir, 9500, { stepMs: 1000, bootRows: 4000, lotRows: 1500 });
  const database = new Database(join(dataDir, 'audit.db'));
  t.after(() => database.close());
  database.exec(
    `UPDATE verdicts SET captured_at = captured_at - 3e6 WHERE boot_id = 2 AND seq BETWEEN 500 AND 700`,
  );
  for (const summariser = new Summariser(database); summariser.step(););
  const pruner = new Pruner(database, dataDir, () => {});
  for (let step = 0; step < 12; step++)
    while (pruner.step(0) && database.pragma('freelist_count', { simple: true }) > 0);
  const all = readLog(dataDir).records;
  assert.ok(all.length < 9000 && all.length > 6000, String(all.length));
  assert.ok(database.prepare('SELECT count(*) FROM summaries').pluck().get() >= 5);

  const reader = openReader(t, dataDir);
  const time = fc.integer({ min: START_MS, max: START_MS + 9.6e6 });
  const values = {
    since: time,
    until: time,
    verdict: fc.constantFrom('pass', 'reject', 'error'),
    lot: fc.constantFrom('L2', 'L6'),
    recipe: fc.constantFrom('oak', 'hash1'),
    kind: fc.constantFrom('crack', 'area'),
  };
  const parts = ['P3001', '2-2', '3-2', '1-9', '2-02', 'none'].map((part) => ({ part }));
  for (const filter of [
    ...parts,
    ...fc.sample(fc.record(values, { requiredKeys: [] }), { seed: 1, numRuns: 40 }),
  ]) {
    const expected = all
      .filter((record) => Object.entries(filter).every(([name, value]) => HOLDS[name](record, value)))
      .map(key);
    const where = JSON.stringify(filter);
    assert.deepEqual([...reader.records(filter)].map(key), expected, where);
    const first = await reader.page(filter, 700);
    const second = first.next ? await reader.page(filter, 700, first.next) : { records: [] };
    assert.deepEqual(
      [...first.records, ...second.records].map(key),
      expected.toReversed().slice(0, 1400),
      where,
    );
    assert.equal(reader.count(filter), expected.length, where);
  }
  const { periods, period_minutes } = await readProduction(reader, {});
  for (const { from, parts: count, reject } of periods) {
    const within = all.filter(
      ({ captured_at }) => captured_at >= from && captured_at < from + period_minutes * MINUTE_MS,
    );
    assert.deepEqual(
      [count, reject],
      [within.length, within.filter(({ verdict }) => verdict === 'reject').length],
    );
  }
  assert.equal(
    periods.reduce((sum, { parts: count }) => sum + count, 0),
    all.length,
  );
});

test('a report gives the yield without samples, the defects, the downtime, the changes and the gaps of its lot', async () => {
  const folder = scratchFolder();
  const config = join(folder, 'station.yaml');
  writeFileSync(config, 'station: line1\nsource: { type: folder, path: . }');
  fillLog(join(folder, 'data'), 3000, { stepMs: 1000, bootRows: 3000, lotRows: 1000 });
  const database = new Database(join(folder, 'data/audit.db'));
  database.exec(`UPDATE verdicts SET verdict = 'error', reason = 'sample' WHERE seq BETWEEN 1002 AND 1011;
    DELETE FROM verdicts WHERE seq IN (1512, 2512); INSERT INTO gaps VALUES (1, 1512, 1, 1512, 'not_written'), (1, 2512, 1, 2512, 'not_written')`);
  const event = (second, kind, details) =>
    database
      .prepare('INSERT INTO events VALUES (NULL, 1, ?, ?, ?, ?)')
      .run(second, START_MS + 1000 * second, kind, JSON.stringify(details));
  for (const [second, state, reason] of [
    [0, 'ready'],
    [990, 'fault', 'dark'],
    [1030, 'ready'],
    [1100, 'fault', 'dark'],
    [1105, 'ready'],
  ])
    event(second, 'state', { state, reason });
  for (const [second, connected] of [
    [1200, false],
    [1260, true],
  ])
    event(second, 'broker', { connected });
  for (const second of [1300, 2300]) event(second, 'pause', { by: 'console:<i>mes', why: 'tea' });
  database.close();

  const report = JSON.parse((await runCli(['report', '-c', config, '--lot', 'L1', '--json'])).stdout);
  assert.deepEqual(
    [report.parts, report.not_production, report.pass, report.reject, report.error],
    [989, 10, 968, 20, 1],
  );
  assert.deepEqual(
    [report.defects, report.faults],
    [
      [
        { kind: 'crack', count: 10 },
        { kind: 'spot', count: 10 },
      ],
      [{ reason: 'dark', count: 1 }],
    ],
  );
  assert.deepEqual(
    report.downtime.map(({ reason, count, seconds }) => [reason, count, seconds]),
    [
      ['no_broker', 1, 60],
      ['dark', 2, 35],
    ],
  );
  assert.deepEqual(
    [
      report.changes.length,
      report.gaps.map(({ first_seq }) => first_seq),
      report.places.reduce((sum, { count }) => sum + count, 0),
    ],
    [1, [1512], 20],
  );
  const { document } = parseHTML((await runCli(['report', '-c', config, '--lot', 'L1'])).stdout);
  assert.deepEqual(
    [
      document.querySelector('.value').textContent,
      document.querySelector('i'),
      [...document.querySelectorAll('td')].some(({ textContent }) => textContent === '<i>mes'),
    ],
    ['97.87%', null, true],
  );
});

test('a part is found by each kind that it has, has its size in millimetres, and passes are kept within their daily amount', async (t) => {
  const dataDir = scratchFolder();
  const frame = surface(1);
  // A quarter of an hour's worth is three frames.
  const { add, close } = await openRecording(t, dataDir, {
    passes_mb_per_day: (96 * 3.2 * frame.pixels.length) / 1e6,
    sample_every_s: 0,
    recent_passes: 0,
  });
  const spot = { kind: 'spot', x: 40, y: 8, width: 10, height: 4, width_mm: 2.5, height_mm: 1, score: 9 };
  const sent = add({ verdict: 'reject', defects: [...Array(12).fill(spot), { ...spot, kind: 'crack' }] });
  for (let count = 0; count < 10; count++) add({ frame });
  await close();
  const { records } = readLog(dataDir, { kind: 'crack' });
  for (const record of [sent, records[0]])
    assert.deepEqual(
      [record.defect_x_mm, record.defect_y_mm, record.defect_width_mm, record.defect_length_mm],
      [10, 2, 2.5, null],
    );
  assert.equal(readLog(dataDir, { kept: true }).records.length, 3);
});

test('CSV for a spreadsheet keeps ids as text, and starts no formula at any separator', () => {
  const ids = ['007', '12E3', '3-12', 'MAR1', '17', 'A17', '1"&', '=1+1', 'a;=1,=2'];
  const write = (spreadsheet) =>
    stringify(
      ids.map((id) => ({ id, score: -1.5 })),
      csvOptions(['id', 'score'], spreadsheet, false),
    )
      .trim()
      .split('\r\n');
  const asText = ids.slice(0, 4).map((id) => `"=""${id}"""`);
  assert.deepEqual(
    write('comma'),
    [...asText, '"17"', '"A17"', `"'1""&"`, `"'=1+1"`, `"a;'=1,=2"`].map((id) => `${id},-1.5`),
  );
  assert.deepEqual(write('semicolon').slice(-2), [`"'=1+1";-1,5`, `"a;=1,'=2";-1,5`]);
  assert.equal(write()[0], '"007",-1.5');
});
