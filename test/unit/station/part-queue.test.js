import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as turn } from 'node:timers/promises';
import fc from 'fast-check';
import { monotonicMs } from '#dist/platform/clock.js';
import { PartQueue } from '#dist/station/part-queue.js';
import { deadlines } from '#dist/station/part.js';

const PASS = { verdict: 'pass' };
const LOST = { fault: 'frame_dropped', detail: '' };
const picture = (bytes = 1) => ({ frame: { pixels: new Uint8Array(bytes) } });
const never = () => new Promise(() => {});

function queueWith(inspect) {
  const settled = [];
  const late = [];
  let count = 0;
  const queue = new PartQueue(inspect, {
    settled: ({ id }, outcome) => settled.push([id, outcome.fault ?? outcome.verdict]),
    late: ({ id }) => late.push(id),
  });
  const add = (content, deadlineMs = 60_000) =>
    queue.add({ ...deadlines(monotonicMs(), deadlineMs), id: ++count, content });
  return { queue, add, settled, late };
}

test('every part is settled once, in order, and only a finished inspection passes', async () => {
  const expected = { good: 'pass', lost: 'frame_dropped', throws: 'inspection_failed', stale: 'not a pass' };
  const kinds = fc.array(fc.constantFrom(...Object.keys(expected)), { maxLength: 30 });
  const property = fc.asyncProperty(kinds, async (parts) => {
    const { queue, add, settled } = queueWith(async ({ kind }) => {
      await turn();
      if (kind === 'throws') throw new Error('broken');
      return PASS;
    });
    for (const kind of parts) {
      add(kind === 'lost' ? LOST : { frame: { ...picture().frame, kind } }, kind === 'stale' ? -1 : 60_000);
    }
    await queue.drain();
    assert.deepEqual(
      settled.map(([seq, result]) => [
        seq,
        parts[seq - 1] === 'stale' && result !== 'pass' ? 'not a pass' : result,
      ]),
      parts.map((kind, index) => [index + 1, expected[kind]]),
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test('a stuck inspection ends in an error, and its late result is only noted', async () => {
  let finish;
  const { queue, add, settled, late } = queueWith(() => new Promise((resolve) => (finish = resolve)));
  add(picture(), 20);
  await queue.drain();
  finish(PASS);
  await turn();
  assert.deepEqual([settled, late], [[[1, 'deadline_missed']], [1]]);
});

test('a result that beats the timer but not the clock does not pass', async () => {
  const { queue, add, settled } = queueWith(async () => {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 30);
    return PASS;
  });
  add(picture(), 20);
  await queue.drain();
  assert.deepEqual(settled, [[1, 'deadline_missed']]);
});

test('frames beyond the memory bound are dropped with an error', () => {
  const { queue, add, settled } = queueWith(never);
  for (let part = 0; part < 4; part++) add(picture(16 * 2 ** 20));
  queue.abandon({ fault: 'stopping' });
  assert.deepEqual(
    settled.map(([, result]) => result),
    ['stopping', 'stopping', 'stopping', 'frame_dropped'],
  );
});
