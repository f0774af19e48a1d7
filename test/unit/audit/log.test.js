import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gapText, OAK, openReader, openRecording, readLog } from '../../support/recording.js';
import { scratchFolder } from '../../support/scratch.js';

const key = ({ boot_id, seq }) => `${boot_id}-${seq}`;
const spot = { kind: 'spot', x: 1, y: 2, width: 3, height: 4, score: 9 };

test('a verdict is readable once it is published, with its recipe, and its amendments follow', async (t) => {
  const dataDir = scratchFolder();
  const { recorder, add, close } = await openRecording(t, dataDir);
  const verdict = add();
  await recorder.drain();
  assert.deepEqual(readLog(dataDir).records.map(key), ['1-1']);
  recorder.recordLate(1, { verdict: 'reject', score: 4 });
  await close();

  const amendments = {
    delivery: 'delivered',
    delivered_by: 'mqtt',
    evidence: null,
    late_verdict: 'reject',
    late_score: 4,
  };
  const record = { ...verdict, detail: null, defects: [], light: null, hidden: null, ...amendments };
  assert.deepEqual(readLog(dataDir), { records: [record], events: [], gaps: [] });
  const reader = openReader(t, dataDir);
  assert.deepEqual(reader.record(verdict), record);
  assert.equal(reader.record({ boot_id: 1, seq: 2 }), undefined);
  assert.deepEqual(reader.recipeBytes('abc'), OAK.bytes);
});

test('events keep their place among the verdicts, and a part may have no recipe', async (t) => {
  const dataDir = scratchFolder();
  const { recorder, add, close } = await openRecording(t, dataDir);
  add({ verdict: 'error', recipe: { name: 'oak', hash: '', bytes: Buffer.alloc(0) } });
  recorder.recordEvent('recipe', { name: 'oak' });
  add();
  recorder.recordEvent('huge', { text: 'x'.repeat(1e6) });
  await close();

  const { records, events } = readLog(dataDir);
  assert.deepEqual(
    records.map((record) => record.recipe_hash),
    ['', 'abc'],
  );
  assert.deepEqual(
    events.map(({ after_seq, kind }) => [after_seq, kind]),
    [
      [1, 'recipe'],
      [2, 'huge'],
    ],
  );
  assert.deepEqual(events[0].details, { name: 'oak' });
  assert.equal(events[1].details.cut.length, 8000);
});

test('lists and pages in order across boots, and filters', async (t) => {
  const dataDir = scratchFolder();
  const ash = { ...OAK, name: 'ash', hash: 'def' };
  for (const recipe of [OAK, ash]) {
    const { addMany, close } = await openRecording(t, dataDir);
    const defects = recipe === OAK ? [spot] : [spot, { ...spot, kind: 'crack' }];
    await addMany(1500, (seq) => (seq % 700 ? { recipe } : { recipe, verdict: 'reject', defects, lot: 'L' }));
    await close();
  }
  const all = [1, 2].flatMap((boot) => Array.from({ length: 1500 }, (_, index) => `${boot}-${index + 1}`));
  const reader = openReader(t, dataDir);
  const keys = (filter) => [...reader.records(filter)].map(key);
  assert.deepEqual(keys(), all);
  assert.deepEqual(keys({ verdict: 'reject', last: 3 }), ['1-1400', '2-700', '2-1400']);
  assert.deepEqual(keys({ part: "A'7", last: 9 }), ['1-7', '2-7']);
  assert.deepEqual(keys({ kind: 'crack' }), ['2-700', '2-1400']);
  assert.deepEqual(keys({ lot: 'L', recipe: 'oak' }), ['1-700', '1-1400']);
  assert.deepEqual(keys({ recipe: 'def' }), all.slice(1500));
  const secondBootAt = reader.record({ boot_id: 2, seq: 1 }).captured_at;
  assert.deepEqual(keys({ since: secondBootAt }), all.slice(1500));
  assert.deepEqual(keys({ until: secondBootAt }), all.slice(0, 1500));

  async function pages(filter, limit) {
    const found = [await reader.page(filter, limit)];
    while (found.at(-1).next) found.push(await reader.page(filter, limit, found.at(-1).next));
    return found.map(({ records }) => records.map(key));
  }
  assert.deepEqual((await pages({}, 1100)).flat(), all.toReversed());
  assert.deepEqual(await pages({ kind: 'spot' }, 2), [
    ['2-1400', '2-700'],
    ['1-1400', '1-700'],
  ]);
  assert.deepEqual(await pages({ part: 'none' }, 2), [[]]);
});

test('a write that fails, and a queue that overflows, are recorded as gaps', async (t) => {
  const dataDir = scratchFolder();
  const { recorder, add, warnings, close } = await openRecording(t, dataDir);
  add({ verdict: 'refused by the table' });
  await recorder.drain();
  for (let seq = 2; seq <= 10_010; seq++) add();
  for (let count = 0; count < 1005; count++) recorder.recordEvent('lot', {});
  await close();

  const { records, events, gaps } = readLog(dataDir);
  assert.match(warnings.get('audit_failing'), /CHECK constraint/);
  assert.equal(records.length, 10_001);
  assert.deepEqual(gaps.map(gapText), ['1:1-1:1 not_written', '1:10003-1:10010 not_written']);
  assert.deepEqual(
    [events.length, events[1000].kind, events[1000].details],
    [1001, 'events_lost', { count: 5 }],
  );
  assert.deepEqual(
    openReader(t, dataDir).recipeBytes('abc'),
    OAK.bytes,
    'the recipe outlives the failed write',
  );
});
